package dev.semel;

import dev.semel.internal.inbox.Message;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One copy of a message, as a broker delivered it, for an {@link Inbox}. Immutable: each method returns a changed copy.
 *
 * @param <M> the type of the message
 */
public final class Delivery<M> {
    private static final Object ONE_PARTITION = new Object();

    private final M message;
    private final Call bare;
    private final Call call;
    private final Object partition;

    private Delivery(M message, Call bare, Call call, Object partition) {
        this.message = message;
        this.bare = bare;
        this.call = call;
        this.partition = partition;
    }

    /**
     * Creates a delivery of a message. All copies of the message have the same ID.
     *
     * @throws IllegalArgumentException if the ID is null, blank or longer than 255 bytes
     */
    public static <M> Delivery<M> of(@Nullable String id, M message) {
        Call call = Call.of(id);
        return new Delivery<>(Objects.requireNonNull(message, "message"), call, call, ONE_PARTITION);
    }

    /** Sets the message's content, so that a different message with the same ID is not treated as a duplicate. */
    public Delivery<M> content(byte[] content) {
        return new Delivery<>(message, bare, call.payload(content), partition);
    }

    /**
     * Sets the version of your method for deriving the content from the message, as {@link Call#scheme} does.
     *
     * @param earlier returns the content as the given earlier version derives it
     */
    public Delivery<M> scheme(int version, IntFunction<byte[]> earlier) {
        Objects.requireNonNull(earlier, "earlier");
        Call plain = bare;
        return new Delivery<>(
                message,
                plain.scheme(version, old -> plain),
                call.scheme(version, old -> plain.payload(earlier.apply(old))),
                partition);
    }

    /**
     * Sets the partition. Deliveries with equal partitions are handled in order. By default, all deliveries are in one
     * partition.
     */
    public Delivery<M> partition(Object partition) {
        return new Delivery<>(message, bare, call, Objects.requireNonNull(partition, "partition"));
    }

    Message<M> toMessage() {
        return new Message<>(message, call, bare, partition);
    }
}

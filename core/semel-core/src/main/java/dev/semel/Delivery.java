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
     * A delivery of the message with this ID, which all its copies share.
     *
     * @throws IllegalArgumentException if the ID is null, blank or longer than 255 bytes
     */
    public static <M> Delivery<M> of(@Nullable String id, M message) {
        Call call = Call.of(id);
        return new Delivery<>(Objects.requireNonNull(message, "message"), call, call, ONE_PARTITION);
    }

    /** Binds the ID to what the message says, so that another message under this ID is not taken for a copy. */
    public Delivery<M> content(byte[] content) {
        return new Delivery<>(message, bare, call.payload(content), partition);
    }

    /**
     * Names the version of the way in which the content is derived from the message, as {@link Call#scheme} does.
     *
     * @param earlier gives the content as an earlier version derived it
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
     * Says which deliveries must stay in order: those with equal partitions. Those that name none share one.
     */
    public Delivery<M> partition(Object partition) {
        return new Delivery<>(message, bare, call, Objects.requireNonNull(partition, "partition"));
    }

    Message<M> toMessage() {
        return new Message<>(message, call, bare, partition);
    }
}

package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.Text;
import dev.semel.internal.call.LeaseSettings;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.codec.Rejection;
import dev.semel.internal.codec.RejectionCodec;
import dev.semel.internal.record.RecordKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings that every kind of operation has. Not thread-safe.
 *
 * @param <B> the builder's own type
 */
public abstract class OperationBuilder<T extends @Nullable Object, B extends OperationBuilder<T, B>> {
    private static final int MEBIBYTE = 1 << 20;

    final Semel semel;
    private final String name;
    private final Codec<T> codec;
    private final List<Rejection<?>> rejections = new ArrayList<>();
    private Duration retention = Duration.ofHours(24);
    private Duration maxWait = Duration.ZERO;
    private int maxResultBytes = 8 * MEBIBYTE;

    OperationBuilder(Semel semel, String name, Codec<T> codec) {
        this.semel = semel;
        this.name = Checks.name("operation's name", name);
        this.codec = Objects.requireNonNull(codec, "codec");
    }

    /**
     * Sets how long a completed record is kept. After that, a call with its key runs the work again. The default is 24
     * hours.
     */
    public B retention(Duration retention) {
        this.retention = Checks.within("retention", retention, Duration.ofMillis(1), Checks.CENTURY);
        return self();
    }

    /** Sets how long a duplicate waits for a running call's result before it is refused. The default is zero. */
    public B waitFor(Duration timeout) {
        this.maxWait = Checks.within("wait", timeout, Duration.ZERO, Duration.ofHours(1));
        return self();
    }

    /** Sets the maximum size of an encoded result that is stored. The default is 8 MiB, and the limit is 64 MiB. */
    public B maxResultBytes(int bytes) {
        this.maxResultBytes = Checks.within("maxResultBytes", bytes, 0, 64 * MEBIBYTE);
        return self();
    }

    /**
     * Declares that an exception is a rejection: a final answer, such as "card declined". It is stored, and retries get
     * it again. Only its message is stored, under the simple name of its class.
     *
     * <p>A subclass is replayed as that subclass. For this, Semel also stores its class name and its fields that hold
     * text, numbers, times, enum constants, or records and collections of those. A subclass with a field of any other
     * type is replayed as the declared class. A {@code transient} field is never stored.
     *
     * @param fromMessage creates the exception for a replay, usually {@code CardDeclined::new}
     */
    public <E extends Throwable> B rejects(Class<E> type, Function<String, E> fromMessage) {
        Objects.requireNonNull(fromMessage, "fromMessage");
        return rejects(type.getSimpleName(), type, new RejectionCodec<>(type, fromMessage));
    }

    /**
     * Declares a rejection that has more data than a message, or whose class may be renamed. It also covers subclasses.
     * If two declarations match an exception, the more specific one is used.
     *
     * @param name the name that is stored with it, which must not change while records are kept
     */
    public <E extends Throwable> B rejects(String name, Class<E> type, Codec<E> codec) {
        Checks.name("rejection's name", name);
        if (rejections.stream().anyMatch(other -> other.name().equals(name) || other.type() == type)) {
            throw new IllegalArgumentException("The rejection " + Text.quote(name) + " is declared twice");
        }
        rejections.add(new Rejection<>(name, type, Objects.requireNonNull(codec, "codec")));
        return self();
    }

    @SuppressWarnings("unchecked")
    final B self() {
        return (B) this;
    }

    final OutcomeCodec<T> outcomeCodec(@Nullable UnaryOperator<T> standIn) {
        return new OutcomeCodec<>(codec, List.copyOf(rejections), maxResultBytes, standIn);
    }

    final OperationDefinition<T> define(RecordKind kind, OutcomeCodec<T> outcomes, LeaseSettings leasing) {
        return new OperationDefinition<>(semel.engine(), name, kind, outcomes, retention, maxWait, leasing);
    }
}

package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.call.Effect;
import dev.semel.internal.call.HarmlessFailures;
import dev.semel.internal.call.LeaseSettings;
import dev.semel.internal.record.RecordData.Request;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The settings of operations that run under a lease, with or without steps. Not thread-safe.
 *
 * @param <B> the builder's own type
 */
public abstract class LeasedOperationBuilder<T extends @Nullable Object, B extends LeasedOperationBuilder<T, B>>
        extends OperationBuilder<T, B> {
    private HarmlessFailures harmless = HarmlessFailures.NONE;
    private @Nullable Duration settle;
    private Duration workTime = Duration.ZERO;
    private Duration lease;

    LeasedOperationBuilder(Semel semel, String name, Codec<T> codec) {
        super(semel, name, codec);
        this.lease = semel.lease();
    }

    /**
     * Sets the lease: how long after its last renewal a running record goes into doubt. Semel renews the lease each
     * time a third of it has passed, so the work may take much longer. The default is the
     * {@linkplain Semel.Builder#lease lease of the Semel}.
     */
    public B lease(Duration lease) {
        this.lease = Checks.lease(lease);
        return self();
    }

    /**
     * Sets the settle delay: how long a request may still take effect after its record has gone into doubt. During that
     * time, a manual "it did not happen" is refused unless it is forced, and the same answer from a resolver is
     * ignored. The default is the settle delay of {@link Doubt#ask}, or 30 seconds.
     */
    public B settle(Duration delay) {
        this.settle = Checks.within("settle delay", delay, Duration.ZERO, Checks.CENTURY);
        return self();
    }

    /**
     * Tells Semel how long the work waits for the downstream system before it gives up. Semel does not enforce this
     * time. When a lease expires, the request may still run for this long, so the settle delay starts only after it,
     * both for a resolver and for a person. The default is zero.
     */
    public B workTime(Duration max) {
        this.workTime = Checks.within("work time", max, Duration.ZERO, Checks.CENTURY);
        return self();
    }

    /**
     * Declares that an exception, or any subclass, always means that nothing happened, so a retry runs the work again.
     * A failure to connect is harmless if the work had no effect before it. A timeout is never harmless.
     *
     * <p>The exception is also recognized inside a plain wrapper, such as {@code CompletionException} or Spring's
     * {@code ResourceAccessException}. It is not recognized inside any other exception, because that exception may
     * report earlier tries or effects.
     */
    public B harmless(Class<? extends Throwable> type) {
        harmless = harmless.with(Objects.requireNonNull(type, "type"));
        return self();
    }

    /**
     * Works like {@link #harmless}, for failures that cannot be recognized by their class alone.
     *
     * @param test receives the exception that the work threw. If it throws, the failure is not harmless.
     */
    public B harmlessWhen(Predicate<? super Throwable> test) {
        harmless = harmless.with(Objects.requireNonNull(test, "test"));
        return self();
    }

    final LeaseSettings leaseSettings(Map<String, Effect<?>> effects) {
        Duration maxSettle = effects.values().stream()
                .map(Effect::settle)
                .max(Comparator.naturalOrder())
                .orElse(Request.DEFAULT_SETTLE);
        return new LeaseSettings(
                lease,
                settle == null ? maxSettle : settle,
                settle == null ? Duration.ZERO : settle,
                workTime,
                harmless,
                Map.copyOf(effects));
    }
}

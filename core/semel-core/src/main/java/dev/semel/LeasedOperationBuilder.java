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
     * How long after its owner's last sign of life a record falls into doubt. The lease is renewed at a third, so work
     * may take far longer. The default is the {@link Semel.Builder#lease Semel's}.
     */
    public B lease(Duration lease) {
        this.lease = Checks.lease(lease);
        return self();
    }

    /**
     * How long a request may still take effect after its record has fallen into doubt. Until then a person's "it did
     * not happen" is refused, unless it is forced, and a resolver's does not count. The default is the settle delay of
     * {@link Doubt#ask}, or 30 seconds.
     */
    public B settle(Duration delay) {
        this.settle = Checks.within("settle delay", delay, Duration.ZERO, Checks.CENTURY);
        return self();
    }

    /**
     * How long the work waits for its downstream before it gives up; Semel does not enforce it. When a lease runs out,
     * the request may have that long still to run, so the settle delay starts only afterwards, for a resolver as for a
     * person. The default is zero.
     */
    public B workTime(Duration longest) {
        this.workTime = Checks.within("work time", longest, Duration.ZERO, Checks.CENTURY);
        return self();
    }

    /**
     * Declares that an exception, or a subclass, always means that nothing happened, so a retry runs afresh. A failure
     * to connect qualifies, if nothing comes before it in the work. A timeout never does.
     *
     * <p>It also counts inside a wrapper that only carries it, such as {@code CompletionException} or Spring's {@code
     * ResourceAccessException}. Inside any other exception it does not, since that may tell of earlier tries or effects.
     */
    public B harmless(Class<? extends Throwable> type) {
        harmless = harmless.with(Objects.requireNonNull(type, "type"));
        return self();
    }

    /**
     * The same as {@link #harmless}, for failures that their class alone does not tell apart.
     *
     * @param test is given what the work threw. If it throws, the failure is not harmless.
     */
    public B harmlessWhen(Predicate<? super Throwable> test) {
        harmless = harmless.with(Objects.requireNonNull(test, "test"));
        return self();
    }

    final LeaseSettings leaseSettings(Map<String, Effect<?>> effects) {
        Duration longest = effects.values().stream()
                .map(Effect::settle)
                .max(Comparator.naturalOrder())
                .orElse(Request.DEFAULT_SETTLE);
        return new LeaseSettings(
                lease,
                settle == null ? longest : settle,
                settle == null ? Duration.ZERO : settle,
                workTime,
                harmless,
                Map.copyOf(effects));
    }
}

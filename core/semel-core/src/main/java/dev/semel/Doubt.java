package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.call.Effect;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine.Policy;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The policy for a record in doubt. A record is in doubt when an attempt may or may not have had its effect: the
 * process that ran it died, or its work threw an exception that is neither a rejection nor harmless. Semel never
 * guesses.
 */
public final class Doubt<T extends @Nullable Object> {
    private static final Duration DEFAULT_WINDOW = Duration.ofHours(24);

    private final Policy policy;
    private final AsyncResolver<T> resolver;

    private Doubt(Policy policy, AsyncResolver<T> resolver) {
        this.policy = policy;
        this.resolver = resolver;
    }

    /** Returns the default policy: retries get {@link InDoubtException} until someone resolves the record. */
    public static <T extends @Nullable Object> Doubt<T> hold() {
        return withoutResolver(Policy.HOLD);
    }

    /** Returns the policy {@link #rerunWithin} with a window of 24 hours. */
    public static <T extends @Nullable Object> Doubt<T> rerun() {
        return rerunWithin(DEFAULT_WINDOW);
    }

    /**
     * Returns a policy under which a retry runs the work again. Use it only if the work is safe to repeat, because the
     * downstream system removes duplicates by {@link Attempt#downstreamKey()}.
     *
     * @param window how long the downstream system remembers a key, counted from the start of the first attempt; after
     *     that, this policy acts like {@link #hold()}
     */
    public static <T extends @Nullable Object> Doubt<T> rerunWithin(Duration window) {
        return withoutResolver(new Policy(
                Policy.Kind.RERUN, Checks.within("rerun window", window, Duration.ofMillis(1), Checks.CENTURY)));
    }

    /** Returns the policy {@link #ask(Resolver, Duration)} with a settle delay of 30 seconds. */
    public static <T extends @Nullable Object> Doubt<T> ask(Resolver<T> resolver) {
        return ask(resolver, Request.DEFAULT_SETTLE);
    }

    /**
     * Returns a policy under which a resolver asks the downstream system what happened. Only one node asks at a time.
     * It asks when a retry arrives, on that retry's thread, and also from a background sweep.
     *
     * @param settle how long a record must be in doubt before the answer "it did not happen" is accepted. Make it
     *     longer than any request to the downstream system can stay in flight. A node that is frozen, or cannot reach
     *     the store, for longer than the lease plus this delay can still send its request. Only a downstream system
     *     that removes duplicates by the downstream key protects against that.
     */
    public static <T extends @Nullable Object> Doubt<T> ask(Resolver<T> resolver, Duration settle) {
        Objects.requireNonNull(resolver, "resolver");
        return askAsync(inquiry -> CompletableFuture.completedStage(resolver.ask(inquiry)), settle);
    }

    /** Works like {@link #ask(Resolver)}, for a resolver that does not block. */
    public static <T extends @Nullable Object> Doubt<T> askAsync(AsyncResolver<T> resolver) {
        return askAsync(resolver, Request.DEFAULT_SETTLE);
    }

    /** Works like {@link #ask(Resolver, Duration)}, for a resolver that does not block. */
    public static <T extends @Nullable Object> Doubt<T> askAsync(AsyncResolver<T> resolver, Duration settle) {
        return new Doubt<>(
                new Policy(Policy.Kind.ASK, Checks.within("settle delay", settle, Duration.ZERO, Checks.CENTURY)),
                Objects.requireNonNull(resolver, "resolver"));
    }

    private static <T extends @Nullable Object> Doubt<T> withoutResolver(Policy policy) {
        return new Doubt<>(policy, inquiry -> CompletableFuture.completedStage(Resolution.unknown()));
    }

    /** Returns whether this policy asks a resolver. */
    public boolean hasResolver() {
        return policy.kind() == Policy.Kind.ASK;
    }

    Effect<T> effect(OutcomeCodec<T> codec) {
        return new Effect<>(codec, policy, record -> resolver.ask(Inquiry.about(new RecordInfo(record))));
    }
}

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
 * What to do when an attempt may or may not have had its effect: its owner died, or its work threw something that is
 * neither a rejection nor harmless. Semel never guesses.
 */
public final class Doubt<T extends @Nullable Object> {
    private static final Duration DEFAULT_WINDOW = Duration.ofHours(24);

    private final Policy policy;
    private final AsyncResolver<T> resolver;

    private Doubt(Policy policy, AsyncResolver<T> resolver) {
        this.policy = policy;
        this.resolver = resolver;
    }

    /** Retries get {@link InDoubtException} until somebody resolves the record. The default. */
    public static <T extends @Nullable Object> Doubt<T> hold() {
        return withoutResolver(Policy.HOLD);
    }

    /** The same as {@link #rerunWithin} 24 hours. */
    public static <T extends @Nullable Object> Doubt<T> rerun() {
        return rerunWithin(DEFAULT_WINDOW);
    }

    /**
     * A retry runs the work again. Only for work that is safe to repeat because the downstream system de-duplicates by
     * {@link Attempt#downstreamKey()}.
     *
     * @param window how long the downstream remembers a key; that long after the first attempt began, records are held
     */
    public static <T extends @Nullable Object> Doubt<T> rerunWithin(Duration window) {
        return withoutResolver(new Policy(
                Policy.Kind.RERUN, Checks.within("rerun window", window, Duration.ofMillis(1), Checks.CENTURY)));
    }

    /** The same as {@link #ask(Resolver, Duration)} with a settle delay of 30 seconds. */
    public static <T extends @Nullable Object> Doubt<T> ask(Resolver<T> resolver) {
        return ask(resolver, Request.DEFAULT_SETTLE);
    }

    /**
     * A resolver asks the downstream system what happened. One node at a time asks: on a retry, on the retry's thread,
     * and from a background sweep.
     *
     * @param settle how long a record must have been in doubt before "it did not happen" counts. Make it longer than a
     *     request to the downstream can stay in flight. An owner that is frozen, or cut off from the store, for
     *     longer than lease plus settle can still act, and only a downstream that honours the downstream key closes that gap.
     */
    public static <T extends @Nullable Object> Doubt<T> ask(Resolver<T> resolver, Duration settle) {
        Objects.requireNonNull(resolver, "resolver");
        return askAsync(inquiry -> CompletableFuture.completedStage(resolver.ask(inquiry)), settle);
    }

    /** The same as {@link #ask(Resolver)}, for a resolver that does not block. */
    public static <T extends @Nullable Object> Doubt<T> askAsync(AsyncResolver<T> resolver) {
        return askAsync(resolver, Request.DEFAULT_SETTLE);
    }

    /** The same as {@link #ask(Resolver, Duration)}, for a resolver that does not block. */
    public static <T extends @Nullable Object> Doubt<T> askAsync(AsyncResolver<T> resolver, Duration settle) {
        return new Doubt<>(
                new Policy(Policy.Kind.ASK, Checks.within("settle delay", settle, Duration.ZERO, Checks.CENTURY)),
                Objects.requireNonNull(resolver, "resolver"));
    }

    private static <T extends @Nullable Object> Doubt<T> withoutResolver(Policy policy) {
        return new Doubt<>(policy, inquiry -> CompletableFuture.completedStage(Resolution.unknown()));
    }

    /** Whether this policy asks a resolver. */
    public boolean hasResolver() {
        return policy.kind() == Policy.Kind.ASK;
    }

    Effect<T> effect(OutcomeCodec<T> codec) {
        return new Effect<>(codec, policy, record -> resolver.ask(Inquiry.about(new RecordInfo(record))));
    }
}

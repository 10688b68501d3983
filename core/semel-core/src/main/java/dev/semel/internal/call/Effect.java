package dev.semel.internal.call;

import dev.semel.Resolution;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine.Policy;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Something that can be in doubt: an operation's work, or an outside step.
 *
 * @param resolver is asked only under a policy that {@link #hasResolver}
 */
public record Effect<R extends @Nullable Object>(OutcomeCodec<R> codec, Policy policy, Resolver<R> resolver) {

    /** Asks the user's resolver about a record. */
    @FunctionalInterface
    public interface Resolver<R extends @Nullable Object> {
        CompletionStage<Resolution<R>> ask(DecodedRecord record) throws Exception;
    }

    public boolean hasResolver() {
        return policy.kind() == Policy.Kind.ASK;
    }

    /** Returns how long a request may still take effect after its record has fallen into doubt. */
    public Duration settle() {
        return hasResolver() ? policy.span() : Request.DEFAULT_SETTLE;
    }
}

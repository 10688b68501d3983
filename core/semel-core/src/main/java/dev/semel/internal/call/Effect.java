package dev.semel.internal.call;

import dev.semel.Doubt;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.StateMachine.Policy;
import org.jspecify.annotations.Nullable;

/** Something that can be in doubt, an operation or an outside step: how its endings are stored and its doubts settled. */
public record Effect<R extends @Nullable Object>(OutcomeCodec<R> results, Doubt<R> doubt) {

    public boolean asks() {
        return doubt.policy().kind() == Policy.Kind.ASK;
    }
}

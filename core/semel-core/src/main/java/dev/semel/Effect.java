package dev.semel;

import dev.semel.internal.StateMachine.Policy;
import org.jspecify.annotations.Nullable;

/** Something that can be in doubt, an operation or an outside step: how its endings are stored and its doubts settled. */
record Effect<R extends @Nullable Object>(Results<R> results, Doubt<R> doubt) {

    boolean asks() {
        return doubt.policy().kind() == Policy.Kind.ASK;
    }
}

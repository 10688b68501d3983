package dev.semel;

import dev.semel.internal.inbox.Decision;
import java.util.Optional;

/**
 * What an {@link Inbox} did with a delivery. Acknowledge the delivery to the broker only if {@link #isDone} is true.
 * Immutable.
 */
public final class Verdict {

    /** The kinds of verdict. */
    public enum Kind {
        /** The handler ran, and the message is stored as handled. */
        HANDLED,
        /** The handler had already run for this ID. */
        DUPLICATE,
        /** The handler failed on this message and left no effect. Deliver it again, or give up on it. */
        FAILED,
        /** A different message was handled with this ID. Delivering this one again will not help. */
        KEY_REUSED,
        /**
         * The message is not at fault, but cannot be handled yet: the store is failing, or its ID is running elsewhere
         * or is in doubt. Deliver it again later, and never give up on it.
         */
        WAIT,
        /** An earlier delivery in its partition is not done, or the time ran out. Deliver it again. */
        NOT_TRIED
    }

    private final Decision decision;

    Verdict(Decision decision) {
        this.decision = decision;
    }

    /** Returns the kind of verdict. */
    public Kind kind() {
        return decision.kind();
    }

    /** Returns whether the message has had its effect, now or before. */
    public boolean isDone() {
        return decision.isDone();
    }

    /** Returns what went wrong, for {@code FAILED}, {@code KEY_REUSED} and {@code WAIT}. */
    public Optional<Throwable> cause() {
        return Optional.ofNullable(decision.cause());
    }

    @Override
    public String toString() {
        return kind() + cause().map(cause -> ": " + cause).orElse("");
    }
}

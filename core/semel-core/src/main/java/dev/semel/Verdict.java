package dev.semel;

import dev.semel.internal.inbox.Decision;
import java.util.Optional;

/** What an {@link Inbox} made of a delivery. Acknowledge it to the broker only if it {@link #isDone}. Immutable. */
public final class Verdict {

    /** The kinds of verdict. */
    public enum Kind {
        /** The handler ran, and that is recorded. */
        HANDLED,
        /** The handler had already run for this ID. */
        DUPLICATE,
        /** The handler failed on this message and left no effect. Offer it again, or give up on it. */
        FAILED,
        /** Another message has been handled under this ID. Offering this one again will not help. */
        KEY_REUSED,
        /**
         * It cannot be handled yet, through no fault of its own: the store is failing, or its ID is running elsewhere
         * or in doubt. Offer it again later, and never give up on it.
         */
        WAIT,
        /** It is behind a delivery that is not done, or the time ran out. Offer it again. */
        NOT_TRIED
    }

    private final Decision decision;

    Verdict(Decision decision) {
        this.decision = decision;
    }

    /** Which verdict it is. */
    public Kind kind() {
        return decision.kind();
    }

    /** Whether the message has had its effect, now or before. */
    public boolean isDone() {
        return decision.isDone();
    }

    /** What went wrong, for {@code FAILED}, {@code KEY_REUSED} and {@code WAIT}. */
    public Optional<Throwable> cause() {
        return Optional.ofNullable(decision.cause());
    }

    @Override
    public String toString() {
        return kind() + cause().map(cause -> ": " + cause).orElse("");
    }
}

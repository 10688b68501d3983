package dev.semel;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an {@link Inbox} made of a delivery. Acknowledge it to the broker only if it {@link #isDone}. Immutable. */
public final class Verdict {
    public static final Verdict HANDLED = new Verdict(Kind.HANDLED, null);
    public static final Verdict DUPLICATE = new Verdict(Kind.DUPLICATE, null);
    /** A duplicate only because its inbox ignores content. */
    public static final Verdict DIFFERING_DUPLICATE = new Verdict(Kind.DUPLICATE, null);

    public static final Verdict NOT_TRIED = new Verdict(Kind.NOT_TRIED, null);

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

    private final Kind kind;
    private final @Nullable Throwable cause;

    public Verdict(Kind kind, @Nullable Throwable cause) {
        this.kind = kind;
        this.cause = cause;
    }

    /** Which verdict it is. */
    public Kind kind() {
        return kind;
    }

    /** Whether the message has had its effect, now or before. */
    public boolean isDone() {
        return kind == Kind.HANDLED || kind == Kind.DUPLICATE;
    }

    /** What went wrong, for {@code FAILED}, {@code KEY_REUSED} and {@code WAIT}. */
    public Optional<Throwable> cause() {
        return Optional.ofNullable(cause);
    }

    @Override
    public String toString() {
        return cause == null ? kind.name() : kind + ": " + cause;
    }
}

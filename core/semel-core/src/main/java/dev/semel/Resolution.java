package dev.semel;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The answer to "did it happen?", from a {@link Resolver} or a person. Two resolutions are equal if they have the same
 * kind and value.
 */
public final class Resolution<T extends @Nullable Object> {

    /** The kinds of answer, one for each factory method. */
    public enum Kind {
        /** See {@link #happened}. */
        HAPPENED,
        /** See {@link #rejected}. */
        REJECTED,
        /** See {@link #notHappened}. */
        NOT_HAPPENED,
        /** See {@link #unknown}. */
        UNKNOWN
    }

    private final Kind kind;
    private final @Nullable Outcome<T> outcome;

    private Resolution(Kind kind, @Nullable Outcome<T> outcome) {
        this.kind = kind;
        this.outcome = outcome;
    }

    /** Returns the answer "it happened". Retries get this result. */
    public static <T extends @Nullable Object> Resolution<T> happened(T result) {
        return new Resolution<>(Kind.HAPPENED, new Outcome.Completed<>(result, false));
    }

    /**
     * Returns the answer "the downstream system rejected it". Retries get this exception, which the operation must
     * declare as a rejection.
     */
    public static <T extends @Nullable Object> Resolution<T> rejected(Throwable rejection) {
        return new Resolution<>(
                Kind.REJECTED, new Outcome.Rejected<>(Objects.requireNonNull(rejection, "rejection"), false));
    }

    /** Returns the answer "it did not happen, and can no longer happen". A retry runs the work again. */
    public static <T extends @Nullable Object> Resolution<T> notHappened() {
        return new Resolution<>(Kind.NOT_HAPPENED, null);
    }

    /** Returns the answer "it is not known yet". The record stays in doubt. */
    public static <T extends @Nullable Object> Resolution<T> unknown() {
        return new Resolution<>(Kind.UNKNOWN, null);
    }

    /** Returns the kind of answer. */
    public Kind kind() {
        return kind;
    }

    /** Returns the result as {@code Completed} or the rejection as {@code Rejected}. Empty for the other two kinds. */
    public Optional<Outcome<T>> outcome() {
        return Optional.ofNullable(outcome);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Resolution<?> that && kind == that.kind && Objects.equals(outcome, that.outcome);
    }

    @Override
    public int hashCode() {
        return Objects.hash(kind, outcome);
    }

    /** Returns the kind in words, without the result. */
    @Override
    public String toString() {
        return kind == Kind.NOT_HAPPENED ? "did not happen" : kind.name().toLowerCase(Locale.ROOT);
    }
}

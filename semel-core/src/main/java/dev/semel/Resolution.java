package dev.semel;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The answer to "did it happen?", from a {@link Resolver} or a person. */
public final class Resolution<T extends @Nullable Object> {
    private final String verdict;
    private final @Nullable Outcome<T> ending;
    private final boolean known;

    private Resolution(String verdict, @Nullable Outcome<T> ending, boolean known) {
        this.verdict = verdict;
        this.ending = ending;
        this.known = known;
    }

    /** It happened, and retries are to get this result. */
    public static <T extends @Nullable Object> Resolution<T> happened(T result) {
        return new Resolution<>("happened", new Outcome.Completed<>(result, false), true);
    }

    /** The downstream said no, and retries are to get this exception, which the operation declares a rejection. */
    public static <T extends @Nullable Object> Resolution<T> rejected(Throwable rejection) {
        return new Resolution<>(
                "rejected", new Outcome.Rejected<>(Objects.requireNonNull(rejection, "rejection"), false), true);
    }

    /** It did not happen and no longer can, so a retry may run it afresh. */
    public static <T extends @Nullable Object> Resolution<T> didNotHappen() {
        return new Resolution<>("did not happen", null, true);
    }

    /** There is no telling yet. The record stays in doubt. */
    public static <T extends @Nullable Object> Resolution<T> unknown() {
        return new Resolution<>("still unknown", null, false);
    }

    boolean isKnown() {
        return known;
    }

    /** The result or the rejection, if the work reached either. */
    @Nullable
    Outcome<T> ending() {
        return ending;
    }

    /** The kind of answer, in words, without its result. */
    @Override
    public String toString() {
        return verdict;
    }
}

package dev.semel;

import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The answer to "did it happen?", from a {@link Resolver} or a person. Equal to one with the same verdict and value. */
public final class Resolution<T extends @Nullable Object> {

    /** The kinds of answer, one for each factory method. */
    public enum Verdict {
        HAPPENED,
        REJECTED,
        DID_NOT_HAPPEN,
        UNKNOWN
    }

    private final Verdict verdict;
    private final @Nullable Outcome<T> ending;

    private Resolution(Verdict verdict, @Nullable Outcome<T> ending) {
        this.verdict = verdict;
        this.ending = ending;
    }

    /** It happened, and retries are to get this result. */
    public static <T extends @Nullable Object> Resolution<T> happened(T result) {
        return new Resolution<>(Verdict.HAPPENED, new Outcome.Completed<>(result, false));
    }

    /** The downstream said no, and retries are to get this exception, which the operation declares a rejection. */
    public static <T extends @Nullable Object> Resolution<T> rejected(Throwable rejection) {
        return new Resolution<>(
                Verdict.REJECTED, new Outcome.Rejected<>(Objects.requireNonNull(rejection, "rejection"), false));
    }

    /** It did not happen and no longer can, so a retry may run it afresh. */
    public static <T extends @Nullable Object> Resolution<T> didNotHappen() {
        return new Resolution<>(Verdict.DID_NOT_HAPPEN, null);
    }

    /** There is no telling yet. The record stays in doubt. */
    public static <T extends @Nullable Object> Resolution<T> unknown() {
        return new Resolution<>(Verdict.UNKNOWN, null);
    }

    /** The kind of answer. */
    public Verdict verdict() {
        return verdict;
    }

    boolean isKnown() {
        return verdict != Verdict.UNKNOWN;
    }

    /** The result or the rejection, if the work reached either. */
    @Nullable
    Outcome<T> ending() {
        return ending;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Resolution<?> that && verdict == that.verdict && Objects.equals(ending, that.ending);
    }

    @Override
    public int hashCode() {
        return Objects.hash(verdict, ending);
    }

    /** The verdict in words, without the result. */
    @Override
    public String toString() {
        return verdict.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}

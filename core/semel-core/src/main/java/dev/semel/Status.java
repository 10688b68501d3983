package dev.semel;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What has become of a call, found without running anything. */
public final class Status<T extends @Nullable Object> {
    private final State state;
    private final @Nullable Outcome<T> replay;

    public Status(State state, @Nullable Outcome<T> replay) {
        this.state = state;
        this.replay = replay;
    }

    /** The state of the call's record. */
    public State state() {
        return state;
    }

    /** The result, if the call completed with one that is not null, was stored and can be decoded. */
    public Optional<T> result() {
        return replay instanceof Outcome.Completed<T> completed
                ? Optional.ofNullable(completed.value())
                : Optional.empty();
    }

    /** The rejection, if the call completed with one that was stored and can be decoded. */
    public Optional<Throwable> rejection() {
        return replay instanceof Outcome.Rejected<T> rejected ? Optional.of(rejected.rejection()) : Optional.empty();
    }

    @Override
    public String toString() {
        return state.toString();
    }
}

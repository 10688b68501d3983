package dev.semel;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The records that one namespace has in doubt, as far as a {@linkplain Records#survey bounded look} found them. */
public final class Survey {
    private final List<RecordInfo> inDoubt;
    private final boolean complete;

    Survey(List<RecordInfo> inDoubt, boolean complete) {
        this.inDoubt = List.copyOf(inDoubt);
        this.complete = complete;
    }

    /** The records, oldest first. */
    public List<RecordInfo> inDoubt() {
        return inDoubt;
    }

    /** False if the survey stopped at its limit or met a record that it cannot read, so that more may be in doubt. */
    public boolean isComplete() {
        return complete;
    }

    /**
     * How long the oldest record had been in doubt, on the store's clock. It is zero if none is, and empty if the survey
     * is incomplete and found none.
     */
    public Optional<Duration> oldestAge() {
        if (inDoubt.isEmpty()) {
            return complete ? Optional.of(Duration.ZERO) : Optional.empty();
        }
        RecordInfo oldest = inDoubt.get(0);
        return oldest.inDoubtSince().map(since -> Duration.between(since, oldest.readAt()));
    }
}

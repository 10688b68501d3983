package dev.semel;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The records in doubt in one namespace, as found by {@link Records#survey}, which reads a limited number of records.
 */
public final class Survey {
    private final List<RecordInfo> inDoubt;
    private final boolean complete;

    Survey(List<RecordInfo> inDoubt, boolean complete) {
        this.inDoubt = List.copyOf(inDoubt);
        this.complete = complete;
    }

    /** Returns the records, oldest first. */
    public List<RecordInfo> inDoubt() {
        return inDoubt;
    }

    /**
     * Returns false if more records may be in doubt, because the survey reached its limit or found a record that it
     * cannot read.
     */
    public boolean isComplete() {
        return complete;
    }

    /**
     * Returns how long the oldest record had been in doubt, on the store's clock. It is zero if no record is in doubt,
     * and empty if the survey is incomplete and found none.
     */
    public Optional<Duration> oldestAge() {
        if (inDoubt.isEmpty()) {
            return complete ? Optional.of(Duration.ZERO) : Optional.empty();
        }
        RecordInfo oldest = inDoubt.get(0);
        return oldest.inDoubtSince().map(since -> Duration.between(since, oldest.readAt()));
    }
}

package dev.semel;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.store.Page;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** The records that one namespace has in doubt, as far as a {@linkplain Records#survey bounded look} found them. */
public final class Survey {
    /** How many unfinished records, of any namespace, a survey looks at. */
    private static final int MOST_RECORDS = 10_000;

    private static final int PAGE = 1_000;

    private final List<RecordInfo> inDoubt;
    private final boolean complete;

    private Survey(List<RecordInfo> inDoubt, boolean complete) {
        this.inDoubt = List.copyOf(inDoubt);
        this.complete = complete;
    }

    static Survey of(RecordScanner listing, String namespace) {
        List<RecordInfo> found = new ArrayList<>();
        AtomicBoolean allRead = new AtomicBoolean(true);
        String cursor = null;
        for (int pages = 0; pages < MOST_RECORDS / PAGE; pages++) {
            Page<DecodedRecord> page = listing.entries(false, cursor, PAGE, () -> allRead.set(false));
            List<RecordInfo> records =
                    page.items().stream().map(RecordInfo::new).toList();
            records.stream()
                    .filter(record -> record.state() == State.IN_DOUBT
                            && record.namespace().equals(namespace))
                    .forEach(found::add);
            cursor = page.next();
            if (cursor == null || page.items().stream().anyMatch(StateMachine::isBeforeDeadline)) {
                return new Survey(found, allRead.get());
            }
        }
        return new Survey(found, false);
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

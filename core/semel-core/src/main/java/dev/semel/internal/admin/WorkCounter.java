package dev.semel.internal.admin;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.Progress;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Counts a namespace's due, parked and undoing work in one pass over the deadline index. When it has read its limit of
 * one range of the index, it skips to the next, so a long range hides no other and the cost is bounded.
 */
public final class WorkCounter {
    /** The ranges that {@link DurableStates} describes, in the order of the index. */
    private enum Range {
        /** Work that is in doubt or whose node died, and then work that is running. */
        STARTED(Duration.ZERO),
        /** Work that is due, and then work that pauses after a failure. */
        QUEUED(DurableStates.QUEUE_RANGE),
        PARKED(DurableStates.PARKED_RANGE);

        private final Duration ahead;

        Range(Duration ahead) {
            this.ahead = ahead;
        }

        static Range of(DecodedRecord record) {
            long ahead = record.stored().deadline() - record.stored().readAt();
            if (ahead >= PARKED.ahead.toMillis()) {
                return PARKED;
            }
            return ahead >= QUEUED.ahead.toMillis() ? QUEUED : STARTED;
        }
    }

    /** The records of one kind. A record that moves during the pass is met twice, and counted once. */
    public static final class Tally {
        private final Set<RecordId> ids = new HashSet<>();
        private long oldestMillis;
        private boolean complete = true;

        private void add(DecodedRecord record, long since) {
            ids.add(record.id());
            oldestMillis = Math.max(oldestMillis, record.stored().readAt() - since);
        }

        public int count() {
            return ids.size();
        }

        public boolean isComplete() {
            return complete;
        }

        public Duration oldestAge() {
            return Duration.ofMillis(oldestMillis);
        }
    }

    private final String namespace;
    private final Tally due = new Tally();
    private final Tally parked = new Tally();
    private final Tally undoing = new Tally();

    private WorkCounter(String namespace) {
        this.namespace = namespace;
    }

    /** Reads {@code limit} records of each range, rounded up to whole pages, and blocks meanwhile. */
    public static WorkCounter count(Engine engine, int limit) {
        WorkCounter counter = new WorkCounter(engine.namespace());
        counter.read(new RecordScanner(engine), limit);
        return counter;
    }

    public Tally due() {
        return due;
    }

    public Tally parked() {
        return parked;
    }

    public Tally undoing() {
        return undoing;
    }

    private void read(RecordScanner scanner, int limit) {
        int pageSize = Math.min(limit, RecordScanner.MAX_PAGE_SIZE);
        Range range = Range.STARTED;
        String cursor = null;
        long readInRange = 0;
        while (true) {
            RecordScanner.Batch page = scanner.readUnfinished(range.ahead, cursor, pageSize);
            add(page);
            cursor = page.next();
            if (cursor == null) {
                return;
            }
            List<DecodedRecord> records = page.records();
            Range reached = records.isEmpty() ? range : Range.of(records.get(records.size() - 1));
            if (reached.compareTo(range) > 0) {
                range = reached;
                readInRange =
                        records.stream().map(Range::of).filter(reached::equals).count();
            } else {
                readInRange += pageSize;
            }
            if (readInRange >= limit) {
                skipRestOf(range, page);
                if (range == Range.PARKED) {
                    return;
                }
                range = range == Range.STARTED ? Range.QUEUED : Range.PARKED;
                cursor = null;
                readInRange = 0;
            }
        }
    }

    private void add(RecordScanner.Batch page) {
        if (!page.allReadable()) {
            markIncomplete(due, parked, undoing);
        }
        for (DecodedRecord record : page.records()) {
            if (!record.request().namespace().equals(namespace)) {
                continue;
            }
            Progress.Durable durable = record.progress().durable();
            if (DurableStates.isDue(record)) {
                due.add(record, DurableStates.dueAt(record));
            }
            if (durable.parked()) {
                parked.add(record, record.stored().createdAt());
            }
            if (durable.undoing()) {
                undoing.add(record, record.stored().createdAt());
            }
        }
    }

    /** Marks the tallies to which the records after this page, in its range, could have added. */
    private void skipRestOf(Range range, RecordScanner.Batch page) {
        markIncomplete(undoing);
        if (range == Range.STARTED && page.mayHaveMoreOverdue()) {
            markIncomplete(due, parked);
        } else if (range == Range.QUEUED && page.records().stream().noneMatch(DurableStates::endsDueQueue)) {
            markIncomplete(due);
        } else if (range == Range.PARKED) {
            markIncomplete(parked);
        }
    }

    private static void markIncomplete(Tally... tallies) {
        for (Tally tally : tallies) {
            tally.complete = false;
        }
    }
}

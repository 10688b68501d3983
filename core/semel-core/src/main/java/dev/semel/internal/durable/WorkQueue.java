package dev.semel.internal.durable;

import dev.semel.store.RecordId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The records of one durable operation that this node is about to work on. It holds a window of the store's queue, and
 * remembers where in the store the rest begins. Thread-safe.
 */
final class WorkQueue {
    static final int CAPACITY = 1_000;
    private static final int REFILL_BELOW = 100;

    private final BackgroundRun<?, ?> runner;
    private final Deque<RecordId> waiting = new ArrayDeque<>();
    private final Set<RecordId> waitingOrRunning = new HashSet<>();
    private @Nullable Position rest;
    private boolean overflowedInThisScan;

    /** Whether the store has older work than any that is offered now, which a refill will bring. */
    private boolean behind;

    /** A place in the store's queue. The cursor is null for its start. */
    record Position(@Nullable String cursor) {}

    WorkQueue(BackgroundRun<?, ?> runner) {
        this.runner = runner;
    }

    BackgroundRun<?, ?> runner() {
        return runner;
    }

    /**
     * Adds a record unless it is there, and returns false if there is no room.
     *
     * @param urgent whether it goes first, as work does that has begun. It may then exceed the capacity by as much again.
     */
    synchronized boolean offer(RecordId id, boolean urgent) {
        if (waitingOrRunning.contains(id)) {
            return true;
        }
        if (waiting.size() >= (urgent ? 2 * CAPACITY : CAPACITY)) {
            return false;
        }
        waitingOrRunning.add(id);
        return urgent ? waiting.offerFirst(id) : waiting.offerLast(id);
    }

    /** Adds work that has not begun, unless it would overtake a backlog or there is no room. A refill then finds it. */
    synchronized void offerInTurn(RecordId id) {
        if (!waitingOrRunning.contains(id) && (isBehind() || !offer(id, false))) {
            continueAt(new Position(null));
        }
    }

    /** Returns whether the scan has left this queue's window. What it finds from here on would overtake the work between. */
    synchronized boolean skipsRestOfScan() {
        return overflowedInThisScan && isBehind();
    }

    /** A queue that has run dry takes any work, since nothing else would start its refill. */
    private boolean isBehind() {
        return behind && !waiting.isEmpty();
    }

    synchronized boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    synchronized int running() {
        return waitingOrRunning.size() - waiting.size();
    }

    synchronized RecordId take() {
        return waiting.remove();
    }

    synchronized void finish(RecordId id) {
        waitingOrRunning.remove(id);
    }

    /** Notes that a scan has begun again at the start of the store's queue. */
    synchronized void scanRestarted() {
        overflowedInThisScan = false;
    }

    /** Notes where a scan met a record for which there was no room. The earliest such place in each scan counts. */
    synchronized void overflowed(Position page) {
        if (!overflowedInThisScan || rest == null) {
            rest = page;
        }
        overflowedInThisScan = true;
        behind = true;
    }

    /** Returns where to read more, if the queue is running low. Only one caller gets each position. */
    synchronized Optional<Position> takeRestIfLow() {
        Position from = waiting.size() < REFILL_BELOW ? rest : null;
        rest = from == null ? rest : null;
        return Optional.ofNullable(from);
    }

    synchronized void continueAt(Position next) {
        rest = rest == null ? next : rest;
        behind = true;
    }

    /** Notes that a refill has come to the end of the work that is due. */
    synchronized void reachedEnd() {
        behind = rest != null;
    }
}

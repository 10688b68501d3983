package dev.semel.internal.durable;

import dev.semel.StoreUnavailableException;
import dev.semel.internal.Text;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.Polling;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the durable work that is due, and runs it on a bounded number of threads. Each operation has a {@link WorkQueue},
 * and a free thread goes to the operation that has the fewest. Thread-safe.
 */
public final class DurableWorkers {
    private static final int FIRST_PAGE_SIZE = 50;
    private static final int PAGES_PER_SCAN = 6;

    private final Engine engine;
    private final int maxThreads;
    private final Map<String, WorkQueue> byName = new ConcurrentHashMap<>();

    /** The queue that was served last comes last. */
    private final List<WorkQueue> inTurn = new ArrayList<>();

    private int busyThreads;
    private volatile @Nullable String cursor;

    public DurableWorkers(Engine engine, int maxThreads) {
        this.engine = engine;
        this.maxThreads = maxThreads;
    }

    /** Starts to finish an operation's records, and returns how many operations there are. */
    public synchronized int add(DurableDefinition<?, ?> definition) {
        String name = definition.operation().name();
        WorkQueue queue = new WorkQueue(new BackgroundRun<>(definition));
        if (byName.putIfAbsent(name, queue) != null) {
            throw new IllegalStateException("The durable operation " + Text.quote(name) + " is defined twice, and only"
                    + " one body can finish its records. Build it once, and share it");
        }
        inTurn.add(queue);
        return inTurn.size();
    }

    /** Starts no more attempts, and waits up to {@code grace} for the running ones to stop before their next step. */
    public void pause(Duration grace) {
        engine.inFlight().setDurableWorkPaused(true);
        new Polling(engine.scheduler(), grace).waitWhile(this::isBusy);
    }

    public void resume() {
        engine.inFlight().setDurableWorkPaused(false);
        dispatch();
    }

    private synchronized boolean isBusy() {
        return busyThreads > 0;
    }

    /** Works on a record soon, if it is due. One that has begun goes before those that have not. */
    public void offer(DecodedRecord record) {
        WorkQueue queue = byName.get(record.request().operation());
        if (queue != null && queue.runner().isDue(record)) {
            if (record.progress().durable().attempts() == 0) {
                queue.offerInTurn(record.id());
            } else if (!queue.offer(record.id(), true)) {
                queue.continueAt(new WorkQueue.Position(null));
            }
            dispatch();
        }
    }

    /** Reads a bounded part of the store's queue. The next scan goes on from there, so a backlog hides no other work. */
    public void scan() {
        for (int pages = 0; pages < PAGES_PER_SCAN; pages++) {
            String from = cursor;
            if (from == null) {
                byName.values().forEach(WorkQueue::scanRestarted);
            }
            List<WorkQueue> queues = byName.values().stream()
                    .filter(queue -> !queue.skipsRestOfScan())
                    .toList();
            cursor = queues.isEmpty()
                    ? null
                    : readPage(from, from == null ? FIRST_PAGE_SIZE : RecordScanner.MAX_PAGE_SIZE, queues);
            if (cursor == null) {
                return;
            }
        }
    }

    /** Offers one page to the queues, and returns the cursor of the next one if that may have due records. */
    private @Nullable String readPage(@Nullable String from, int size, Collection<WorkQueue> queues) {
        RecordScanner.Batch page = new RecordScanner(engine).readUnfinished(DurableStates.QUEUE_RANGE, from, size);
        List<DecodedRecord> records = new ArrayList<>(page.records());
        // Nodes read the same page. In different orders, they seldom want the same record at once.
        Collections.shuffle(records, new Random(engine.scheduler().random().nextLong()));
        for (WorkQueue queue : queues) {
            for (DecodedRecord record : records) {
                if (queue.runner().isDue(record) && !queue.offer(record.id(), false)) {
                    queue.overflowed(new WorkQueue.Position(from));
                    break;
                }
            }
        }
        dispatch();
        return records.stream().anyMatch(DurableStates::endsDueQueue) ? null : page.next();
    }

    /** While there are several operations, none takes every thread, so work that hangs cannot stop the others. */
    private synchronized void dispatch() {
        int maxEach = inTurn.size() == 1 ? maxThreads : Math.max(1, maxThreads * 3 / 4);
        while (busyThreads < maxThreads && !engine.inFlight().stopsDurableWork()) {
            WorkQueue queue = inTurn.stream()
                    .filter(candidate -> candidate.hasWaiting() && candidate.running() < maxEach)
                    .min(Comparator.comparingInt(WorkQueue::running))
                    .orElse(null);
            if (queue == null) {
                return;
            }
            inTurn.remove(queue);
            inTurn.add(queue);
            RecordId id = queue.take();
            busyThreads++;
            engine.scheduler().background().execute(() -> work(queue, id));
        }
    }

    private void work(WorkQueue queue, RecordId id) {
        try {
            queue.runner().run(id);
            queue.takeRestIfLow().ifPresent(position -> refill(queue, position));
        } catch (StoreUnavailableException e) {
            // The scan reports an outage, and finds the record again.
            Events.LOG.debug("The store failed while durable work was being started", e);
        } catch (RuntimeException | Error e) {
            Events.LOG.error(
                    "Durable work on key {} failed unexpectedly, and will be tried again",
                    Text.quote(PrintedId.keyOf(id)),
                    e);
        } finally {
            synchronized (this) {
                queue.finish(id);
                busyThreads--;
                dispatch();
            }
        }
    }

    private void refill(WorkQueue queue, WorkQueue.Position position) {
        String next = readPage(position.cursor(), WorkQueue.CAPACITY / 2, List.of(queue));
        if (next == null) {
            queue.reachedEnd();
        } else {
            queue.continueAt(new WorkQueue.Position(next));
        }
    }
}

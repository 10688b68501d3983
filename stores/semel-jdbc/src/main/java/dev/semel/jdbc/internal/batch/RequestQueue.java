package dev.semel.jdbc.internal.batch;

import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/** The tasks that wait for a lane, oldest first. A task leaves by one door, so one that was given up is never sent. */
final class RequestQueue {
    static final int MAX_TASKS = 10_000;
    static final long MAX_BYTES = 64L << 20;

    private final long patienceNanos;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Deque<StoreRequest<?>> tasks = new ArrayDeque<>();
    private long bytes;
    private boolean swamped;
    private boolean closed;

    /** A backlog whose tasks are overdue once they are {@code patienceNanos} old. */
    RequestQueue(long patienceNanos) {
        this.patienceNanos = patienceNanos;
    }

    /** Queues the task, or fails it at once. Follow-ups have twice the room, so that work under way can finish. */
    void add(StoreRequest<?> task) {
        int room = task.purpose == StoreRequest.Purpose.FOLLOW_UP ? 2 : 1;
        String refusal;
        lock.lock();
        try {
            if (closed) {
                refusal = "The store is closed";
            } else if (tasks.size() >= room * MAX_TASKS || (bytes > 0 && bytes + task.bytes > room * MAX_BYTES)) {
                refusal = "The database is not keeping up: " + tasks.size() + " operations and " + bytes
                        + " bytes are waiting for it. Try again later";
            } else {
                tasks.addLast(task);
                bytes += task.bytes;
                changed.signal();
                return;
            }
        } finally {
            lock.unlock();
        }
        task.answer.completeExceptionally(new StoreException(Kind.NOT_APPLIED, refusal));
    }

    /** Returns tasks that were not applied to the front, in their order. */
    void putBack(List<StoreRequest<?>> again) {
        lock.lock();
        try {
            for (int i = again.size() - 1; i >= 0; i--) {
                tasks.addFirst(again.get(i));
                bytes += again.get(i).bytes;
            }
        } finally {
            lock.unlock();
        }
    }

    /** Whether a task is ready to be sent. If none is, it first waits for a change, for up to {@code nanos}. */
    boolean awaitReady(long nanos) throws InterruptedException {
        lock.lock();
        try {
            long wait = Math.min(nanos, nanosUntilReady());
            long end = System.nanoTime() + wait;
            while (wait > 0 && !(closed && tasks.isEmpty())) {
                changed.awaitNanos(wait);
                wait = Math.min(end - System.nanoTime(), nanosUntilReady());
            }
            return nanosUntilReady() <= 0;
        } finally {
            lock.unlock();
        }
    }

    private long nanosUntilReady() {
        long now = System.nanoTime();
        long soonest = Long.MAX_VALUE;
        for (Iterator<StoreRequest<?>> queue = tasks.iterator(); soonest > 0 && queue.hasNext(); ) {
            StoreRequest<?> task = queue.next();
            if (!overdue(task, now)) {
                soonest = Math.min(soonest, task.notBefore - now);
            }
        }
        return soonest;
    }

    /** Moves the ready tasks that the batch will take into it. */
    void fill(RequestBatch batch) {
        lock.lock();
        try {
            long now = System.nanoTime();
            List<StoreRequest<?>> passedOver = new ArrayList<>();
            while (!batch.isFull() && !tasks.isEmpty()) {
                StoreRequest<?> task = tasks.removeFirst();
                bytes -= task.bytes;
                if (overdue(task, now) || task.notBefore - now > 0 || !batch.offer(task)) {
                    passedOver.add(task);
                }
            }
            putBack(passedOver);
        } finally {
            lock.unlock();
        }
    }

    /**
     * Takes out what has waited too long. Under lasting overload, every task would be sent at the very end of its
     * patience and land after its caller had left, so nothing would succeed. From the first overdue task until the rest
     * fit in one batch, new work therefore gets half the patience.
     */
    List<StoreRequest<?>> removeOverdue(long now) {
        lock.lock();
        try {
            swamped = tasks.size() > RequestBatch.MAX_TASKS
                    && (swamped || tasks.stream().anyMatch(task -> overdue(task, now)));
            return remove(task -> (swamped && task.purpose != StoreRequest.Purpose.FOLLOW_UP)
                    ? now - task.submittedAt >= patienceNanos / 2
                    : overdue(task, now));
        } finally {
            lock.unlock();
        }
    }

    /** Takes out the tasks that were submitted at least {@code nanos} ago. */
    List<StoreRequest<?>> removeOlderThan(long nanos) {
        long now = System.nanoTime();
        return remove(task -> now - task.submittedAt >= nanos);
    }

    List<StoreRequest<?>> removeAll() {
        return remove(task -> true);
    }

    private List<StoreRequest<?>> remove(Predicate<StoreRequest<?>> unwanted) {
        lock.lock();
        try {
            List<StoreRequest<?>> removed = tasks.stream().filter(unwanted).toList();
            tasks.removeIf(unwanted);
            bytes -= removed.stream().mapToLong(task -> task.bytes).sum();
            return removed;
        } finally {
            lock.unlock();
        }
    }

    private boolean overdue(StoreRequest<?> task, long now) {
        return now - task.submittedAt >= patienceNanos;
    }

    /** Refuses new tasks. Those already here stay. */
    void close() {
        lock.lock();
        try {
            closed = true;
            changed.signal();
        } finally {
            lock.unlock();
        }
    }

    boolean isDrained() {
        lock.lock();
        try {
            return closed && tasks.isEmpty();
        } finally {
            lock.unlock();
        }
    }
}

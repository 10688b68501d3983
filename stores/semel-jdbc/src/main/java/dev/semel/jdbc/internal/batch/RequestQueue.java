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

/** The requests that wait for a worker, oldest first. Each is removed once, so one that timed out is never sent. */
final class RequestQueue {
    static final int MAX_REQUESTS = 10_000;
    static final long MAX_BYTES = 64L << 20;

    private final long timeoutNanos;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Deque<StoreRequest<?>> requests = new ArrayDeque<>();
    private long bytes;
    private int awaitedSize;
    private boolean overloaded;
    private boolean closed;

    /** A request is overdue once it is {@code timeoutNanos} old. */
    RequestQueue(long timeoutNanos) {
        this.timeoutNanos = timeoutNanos;
    }

    /** Queues the request, or fails it at once. Follow-ups have twice the limits, so that running calls can finish. */
    void add(StoreRequest<?> request) {
        add(request, true);
    }

    /** Does the same, but unless {@code wake} is set, the worker finds the request only when it next looks. */
    void add(StoreRequest<?> request, boolean wake) {
        int limitFactor = request.purpose == StoreRequest.Purpose.FOLLOW_UP ? 2 : 1;
        String refusal;
        lock.lock();
        try {
            if (closed) {
                refusal = "The store is closed";
            } else if (requests.size() >= limitFactor * MAX_REQUESTS
                    || (bytes > 0 && bytes + request.bytes > limitFactor * MAX_BYTES)) {
                refusal = "The database is not keeping up: " + requests.size() + " operations and " + bytes
                        + " bytes are waiting for it. Try again later";
            } else {
                requests.addLast(request);
                bytes += request.bytes;
                if (wake && requests.size() >= awaitedSize) {
                    changed.signal();
                }
                return;
            }
        } finally {
            lock.unlock();
        }
        request.future.completeExceptionally(new StoreException(Kind.NOT_APPLIED, refusal));
    }

    /** Wakes the worker if any request is waiting. */
    void wake() {
        lock.lock();
        try {
            if (!requests.isEmpty() && requests.size() >= awaitedSize) {
                changed.signal();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Removes the request if it is the only one and is ready to send, and returns whether it did. */
    boolean removeIfAlone(StoreRequest<?> request) {
        lock.lock();
        try {
            long now = System.nanoTime();
            if (requests.size() != 1
                    || !request.equals(requests.getFirst())
                    || request.isLarge()
                    || request.notBefore - now > 0
                    || overdue(request, now)) {
                return false;
            }
            requests.clear();
            bytes = 0;
            return true;
        } finally {
            lock.unlock();
        }
    }

    int size() {
        lock.lock();
        try {
            return requests.size();
        } finally {
            lock.unlock();
        }
    }

    /** Waits up to {@code nanos} for the queue to have this size, and returns the size that it has then. */
    int awaitSize(int size, long nanos) throws InterruptedException {
        lock.lock();
        try {
            awaitedSize = size;
            for (long left = nanos; left > 0 && requests.size() < size && !closed; ) {
                left = changed.awaitNanos(left);
            }
            return requests.size();
        } finally {
            awaitedSize = 0;
            lock.unlock();
        }
    }

    /** Puts requests that were not applied back at the front, in their order. */
    void putBack(List<StoreRequest<?>> again) {
        lock.lock();
        try {
            for (int i = again.size() - 1; i >= 0; i--) {
                requests.addFirst(again.get(i));
                bytes += again.get(i).bytes;
            }
        } finally {
            lock.unlock();
        }
    }

    /** Waits up to {@code nanos} for a request to be ready to send, and returns whether one is. */
    boolean awaitReady(long nanos) throws InterruptedException {
        lock.lock();
        try {
            long wait = Math.min(nanos, nanosUntilReady());
            long end = System.nanoTime() + wait;
            while (wait > 0 && !(closed && requests.isEmpty())) {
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
        for (Iterator<StoreRequest<?>> queue = requests.iterator(); soonest > 0 && queue.hasNext(); ) {
            StoreRequest<?> request = queue.next();
            if (!overdue(request, now)) {
                soonest = Math.min(soonest, request.notBefore - now);
            }
        }
        return soonest;
    }

    /** Moves ready requests into the batch, as many as it accepts. */
    void fill(RequestBatch batch) {
        lock.lock();
        try {
            long now = System.nanoTime();
            List<StoreRequest<?>> skipped = new ArrayList<>();
            while (!batch.isFull() && !requests.isEmpty()) {
                StoreRequest<?> request = requests.removeFirst();
                bytes -= request.bytes;
                if (overdue(request, now) || request.notBefore - now > 0 || !batch.offer(request)) {
                    skipped.add(request);
                }
            }
            putBack(skipped);
        } finally {
            lock.unlock();
        }
    }

    /**
     * Removes the requests that have waited too long. Under lasting overload, every request would be sent just before
     * its timeout and finish after its caller had left, so nothing would succeed. New work therefore gets half the
     * timeout, from the first overdue request until the rest fit in one batch.
     */
    List<StoreRequest<?>> removeOverdue(long now) {
        lock.lock();
        try {
            overloaded = requests.size() > RequestBatch.MAX_REQUESTS
                    && (overloaded || requests.stream().anyMatch(request -> overdue(request, now)));
            return remove(request -> (overloaded && request.purpose != StoreRequest.Purpose.FOLLOW_UP)
                    ? now - request.submittedAt >= timeoutNanos / 2
                    : overdue(request, now));
        } finally {
            lock.unlock();
        }
    }

    /** Removes the requests that were submitted at least {@code nanos} ago. */
    List<StoreRequest<?>> removeOlderThan(long nanos) {
        long now = System.nanoTime();
        return remove(request -> now - request.submittedAt >= nanos);
    }

    private List<StoreRequest<?>> remove(Predicate<StoreRequest<?>> unwanted) {
        lock.lock();
        try {
            List<StoreRequest<?>> removed = requests.stream().filter(unwanted).toList();
            requests.removeIf(unwanted);
            bytes -= removed.stream().mapToLong(request -> request.bytes).sum();
            return removed;
        } finally {
            lock.unlock();
        }
    }

    private boolean overdue(StoreRequest<?> request, long now) {
        return now - request.submittedAt >= timeoutNanos;
    }

    /** Refuses new requests. Those already queued stay. */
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
            return closed && requests.isEmpty();
        } finally {
            lock.unlock();
        }
    }

    List<StoreRequest<?>> removeAll() {
        return remove(request -> true);
    }
}

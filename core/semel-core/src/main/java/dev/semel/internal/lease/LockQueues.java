package dev.semel.internal.lease;

import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Polling;
import dev.semel.internal.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;

/**
 * The threads of one Semel that wait for named locks, with a queue for each name. Only the first of a queue asks the
 * store. It keeps its place until it has given up or its lock has ended, and then wakes the next. The store alone
 * decides who holds a lock. Thread-safe.
 */
public final class LockQueues {
    /** After passing a lock on for this long, a queue leaves it free until the other nodes have had time to ask. */
    static final Duration MAX_STREAK = Duration.ofSeconds(1);

    private final Engine engine;
    private final Scheduler scheduler;

    /** Has only queues with a member. Guarded by this, as are their members. */
    private final Map<String, Queue> queues = new HashMap<>();

    public LockQueues(Engine engine) {
        this.engine = engine;
        this.scheduler = engine.scheduler();
    }

    /** Takes the lock if it is free, whoever waits for it. */
    public Optional<LockLease> tryAcquire(String name, Duration term) {
        return LockLease.tryAcquire(engine, name, term, () -> {});
    }

    /** Takes the lock when it is free. When the time is up it asks the store once more, whatever its place. */
    public Optional<LockLease> tryAcquire(String name, Duration term, Duration timeout) throws InterruptedException {
        Polling polling = new Polling(scheduler, timeout);
        Waiter waiter = enter(name);
        Optional<LockLease> held = Optional.empty();
        try {
            awaitTurn(waiter, polling);
            long firstAsked = scheduler.nanoTime();
            held = LockLease.tryAcquire(engine, name, term, () -> leave(waiter));
            while (held.isEmpty() && polling.hasTimeLeft()) {
                scheduler.sleep(polling.pauseAfter(Duration.ofNanos(scheduler.nanoTime() - firstAsked)));
                waiter.queue.streakStart = scheduler.nanoTime();
                held = LockLease.tryAcquire(engine, name, term, () -> leave(waiter));
            }
            return held;
        } finally {
            if (held.isEmpty()) {
                leave(waiter);
            }
        }
    }

    private void awaitTurn(Waiter waiter, Polling polling) throws InterruptedException {
        while (!isFirst(waiter) && polling.hasTimeLeft()) {
            engine.checkOpen();
            Future<?> timer = scheduler.after(polling.longestPause(), waiter::wake);
            try {
                scheduler.take(waiter.wakeUps);
            } finally {
                timer.cancel(false);
            }
        }
        if (scheduler.nanoTime() - waiter.queue.streakStart > MAX_STREAK.toNanos() && polling.hasTimeLeft()) {
            scheduler.sleep(polling.longestPause());
            waiter.queue.streakStart = scheduler.nanoTime();
        }
    }

    private synchronized Waiter enter(String name) {
        Waiter waiter = new Waiter(queues.computeIfAbsent(name, same -> new Queue(name, scheduler.nanoTime())));
        waiter.queue.members.add(waiter);
        return waiter;
    }

    private synchronized boolean isFirst(Waiter waiter) {
        return waiter.queue.members.peek() == waiter;
    }

    /** Does nothing the second time. */
    private synchronized void leave(Waiter waiter) {
        Queue queue = waiter.queue;
        queue.members.remove(waiter);
        if (queue.members.isEmpty()) {
            queues.remove(queue.name, queue);
        } else {
            queue.members.element().wake();
        }
    }

    private static final class Queue {
        final String name;
        final Deque<Waiter> members = new ArrayDeque<>();

        /** When the other nodes last had their chance. */
        volatile long streakStart;

        Queue(String name, long now) {
            this.name = name;
            this.streakStart = now;
        }
    }

    private static final class Waiter {
        final Queue queue;
        final BlockingQueue<Boolean> wakeUps = new ArrayBlockingQueue<>(1);

        Waiter(Queue queue) {
            this.queue = queue;
        }

        void wake() {
            wakeUps.offer(true);
        }
    }
}

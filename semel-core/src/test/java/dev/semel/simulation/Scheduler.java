package dev.semel.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/**
 * Runs everything that happens in one simulation, one event at a time, on a clock of its own.
 *
 * <p>Code that blocks runs later events from inside its wait, and goes on when those have returned. To the engine, that
 * is a thread that was slow to wake.
 */
final class Scheduler {
    static final long MILLISECOND = 1_000_000;

    /** Every event is late by up to this much, so that events which fall due together come in any order. */
    private static final long JITTER = MILLISECOND / 2;

    private static final int MOST_EVENTS = 200_000;

    /** Unwinds code that was waiting when its machine crashed or the run failed. */
    static final class Halt extends Error {
        Halt() {
            super(null, null, false, false);
        }
    }

    private record Event(long at, int number, Actor actor, Runnable task, Future<?> handle) {}

    final SplittableRandom random;

    /** The store, the bank and the faults, which never crash or freeze. */
    final Actor world = new Actor(new Machine("world", 0), "");

    final List<String> trace = new ArrayList<>();
    final SortedSet<String> reached = new TreeSet<>();

    private final Queue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingInt(Event::number));
    private Actor current = world;
    private long now;
    private int scheduled;
    private String violation;

    Scheduler(long seed) {
        random = new SplittableRandom(seed);
    }

    long now() {
        return now;
    }

    Actor current() {
        return current;
    }

    /** The first rule that was broken, or null. */
    String violation() {
        return violation;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    Duration upTo(Duration longest) {
        return Duration.ofNanos(random.nextLong(longest.toNanos() + 1));
    }

    Future<?> after(Duration delay, Runnable task) {
        return after(delay, current, task);
    }

    Future<?> after(Duration delay, Actor actor, Runnable task) {
        Future<?> handle = new CompletableFuture<Void>() {
            @Override
            public boolean cancel(boolean interrupt) {
                // The inherited method fills in a stack trace, which would be most of a run's cost.
                return complete(null);
            }
        };
        long at = now + Math.max(0, delay.toNanos()) + random.nextLong(JITTER);
        events.add(new Event(at, scheduled++, actor, task, handle));
        return handle;
    }

    void sleep(Duration time) {
        CompletableFuture<Void> over = new CompletableFuture<>();
        after(time, () -> over.complete(null));
        runUntil(over::isDone);
    }

    void runUntil(BooleanSupplier ready) {
        Machine waiting = current.machine;
        while (violation == null && !waiting.crashed) {
            if (waiting.frozenUntil <= now && ready.getAsBoolean()) {
                return;
            }
            require(scheduled < MOST_EVENTS, "The run does not come to rest");
            runNext();
        }
        throw new Halt();
    }

    /** Runs a task at once, as another actor. */
    void as(Actor actor, Runnable task) {
        Actor before = current;
        current = actor;
        try {
            task.run();
        } catch (Halt halted) {
            // Only this task is over. Whoever waits below it finds out for itself.
        } catch (RuntimeException e) {
            require(false, "A task threw " + e);
        } finally {
            current = before;
        }
    }

    void log(String line) {
        if (violation == null && !current.machine.crashed) {
            trace.add(now / MILLISECOND + " ms\t" + (current == world ? "" : current + " ") + line);
        }
    }

    /** Ends the run unless the rule holds. It does not throw, because the engine would take that for a fault. */
    void require(boolean holds, String otherwise) {
        if (!holds && violation == null) {
            violation = otherwise;
        }
    }

    private void runNext() {
        Event event = events.remove();
        now = event.at();
        Machine machine = event.actor().machine;
        if (machine.crashed || event.handle().isDone()) {
            return;
        }
        if (machine.frozenUntil > now) {
            long at = machine.frozenUntil + random.nextLong(JITTER);
            events.add(new Event(at, scheduled++, event.actor(), event.task(), event.handle()));
        } else {
            as(event.actor(), event.task());
        }
    }
}

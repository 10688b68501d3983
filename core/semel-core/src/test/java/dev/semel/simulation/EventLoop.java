package dev.semel.simulation;

import dev.semel.internal.DaemonThreads;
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
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Runs everything that happens in one simulation, one event at a time, on a clock of its own.
 *
 * <p>Each task that may block has a thread to itself, so blocked tasks go on in any order. Only the thread with the permit
 * runs, and the order of events alone decides who gets it next, so a seed always gives the same run. Tasks that never
 * block run on whichever thread has the permit, which saves most of the hand-overs.
 */
final class EventLoop {
    static final long MILLISECOND = 1_000_000;

    private static final Executor THREADS = Executors.newCachedThreadPool(DaemonThreads.numbered("simulation-"));

    /** Every event is late by up to this much, so that events which fall due together come in any order. */
    private static final long JITTER = MILLISECOND / 2;

    private static final int MAX_EVENTS = 200_000;

    /** Unwinds code that was waiting when the run ended. */
    static final class Halt extends Error {
        Halt() {
            super(null, null, false, false);
        }
    }

    private enum Kind {
        SHORT,
        START,
        /** Its task hands the permit to a blocked thread. */
        WAKE
    }

    private record Event(long at, int number, Kind kind, Actor actor, Runnable task, Future<?> handle) {}

    /** A blocked thread. */
    private static final class Waiter {
        final Actor actor;
        final BooleanSupplier ready;
        final Semaphore permit = new Semaphore(0);
        boolean woken;

        Waiter(Actor actor, BooleanSupplier ready) {
            this.actor = actor;
            this.ready = ready;
        }
    }

    final SplittableRandom random;

    /** The store, the bank and the faults, which never crash or freeze. */
    final Actor world = new Actor(new Machine("world", 0), "");

    final List<String> trace = new ArrayList<>();
    final SortedSet<String> reached = new TreeSet<>();

    private final Queue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingInt(Event::number));
    private final List<Waiter> waiters = new ArrayList<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private Actor current = world;
    private boolean inShortTask;
    private boolean over;
    private long now;
    private int scheduled;
    private String violation;

    EventLoop(long seed) {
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

    /** Schedules a task that must not block, like one on a timer or on the store's thread. */
    Future<?> after(Duration delay, Runnable task) {
        return after(delay, current, task);
    }

    Future<?> after(Duration delay, Actor actor, Runnable task) {
        return schedule(Kind.SHORT, delay, actor, task);
    }

    /** Schedules a task that has a thread to itself, and so may block. */
    void start(Duration delay, Actor actor, Runnable task) {
        schedule(Kind.START, delay, actor, task);
    }

    /** Starts a run that lasts as long as this script. The stage completes once no thread is left in it. */
    Future<?> play(Runnable script) {
        start(Duration.ZERO, world, () -> {
            script.run();
            over = true;
        });
        THREADS.execute(() -> runEvents(runShortEvents()));
        return ended;
    }

    void sleep(Duration time) {
        CompletableFuture<Void> slept = new CompletableFuture<>();
        after(time, () -> slept.complete(null));
        runUntil(slept::isDone);
    }

    /** Blocks this thread, and lets all else go on. */
    void runUntil(BooleanSupplier ready) {
        require(!inShortTask, "A task blocks where it must not");
        Actor actor = current;
        while (!over && !ready.getAsBoolean()) {
            block(new Waiter(actor, ready));
            current = actor;
        }
        if (over) {
            throw new Halt();
        }
    }

    /** Runs a task at once, as another actor. */
    void as(Actor actor, Runnable task) {
        Actor before = current;
        current = actor;
        try {
            task.run();
        } catch (Halt halted) {
            // The run is over.
        } catch (RuntimeException | Error e) {
            require(false, "A task threw " + e);
        } finally {
            current = before;
        }
    }

    void log(String line) {
        if (!over) {
            trace.add(now / MILLISECOND + " ms\t" + (current == world ? "" : current + " ") + line);
        }
    }

    /** Notes that the run has come to something that the runs, between them, must come to. */
    void reach(String what) {
        if (!over) {
            reached.add(what);
        }
    }

    /** Ends the run unless the rule holds. It does not throw, because the engine would take that for a fault. */
    void require(boolean holds, String otherwise) {
        if (!holds && !over) {
            violation = otherwise;
            over = true;
        }
    }

    private Future<?> schedule(Kind kind, Duration delay, Actor actor, Runnable task) {
        Future<?> handle = new CompletableFuture<Void>() {
            @Override
            public boolean cancel(boolean interrupt) {
                // The inherited method fills in a stack trace, which would be most of a run's cost.
                return complete(null);
            }
        };
        long at = now + Math.max(0, delay.toNanos()) + random.nextLong(JITTER);
        events.add(new Event(at, scheduled++, kind, actor, task, handle));
        return handle;
    }

    private void block(Waiter waiter) {
        waiters.add(waiter);
        Event next = runShortEvents();
        if (next != null) {
            if (next.kind() == Kind.WAKE) {
                next.task().run();
            } else {
                THREADS.execute(() -> runEvents(next));
            }
            waiter.permit.acquireUninterruptibly();
        }
        waiters.remove(waiter);
    }

    /** Runs events on a thread that has nothing else to do, until it can hand the permit to one that is blocked. */
    private void runEvents(Event first) {
        Event next = first;
        while (next != null && next.kind() == Kind.START) {
            as(next.actor(), next.task());
            next = runShortEvents();
        }
        if (next != null) {
            next.task().run();
        } else if (waiters.isEmpty()) {
            ended.complete(null);
        } else {
            // It unwinds, and comes here in its turn.
            waiters.get(0).permit.release();
        }
    }

    /** Returns the first event that needs a thread, or null if the run is over. */
    private Event runShortEvents() {
        while (!over) {
            wakeThoseReady();
            Event event = events.poll();
            require(event != null && scheduled < MAX_EVENTS, "The run does not come to rest");
            if (over || !isDue(event)) {
                continue;
            }
            if (event.kind() != Kind.SHORT) {
                return event;
            }
            inShortTask = true;
            as(event.actor(), event.task());
            inShortTask = false;
        }
        return null;
    }

    /** Waking is an event like any other, so a freeze or a crash can come before it. */
    private void wakeThoseReady() {
        for (Waiter waiter : waiters) {
            if (!waiter.woken && waiter.ready.getAsBoolean()) {
                waiter.woken = true;
                schedule(Kind.WAKE, Duration.ZERO, waiter.actor, waiter.permit::release);
            }
        }
    }

    /** Moves the clock to an event, and puts the event off if its machine is frozen. */
    private boolean isDue(Event event) {
        now = event.at();
        Machine machine = event.actor().machine;
        if (machine.crashed || event.handle().isDone()) {
            return false;
        }
        if (machine.frozenUntil > now) {
            long at = machine.frozenUntil + random.nextLong(JITTER);
            events.add(new Event(at, scheduled++, event.kind(), event.actor(), event.task(), event.handle()));
            return false;
        }
        return true;
    }
}

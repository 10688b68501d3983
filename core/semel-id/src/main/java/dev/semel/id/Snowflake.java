package dev.semel.id;

import static java.util.Objects.requireNonNull;

import dev.semel.id.internal.Deadline;
import dev.semel.id.internal.IdSettings;
import dev.semel.id.internal.snowflake.FixedSlot;
import dev.semel.id.internal.snowflake.LeasedSlots;
import dev.semel.id.internal.snowflake.Reservation;
import dev.semel.id.internal.snowflake.SlotPool;
import dev.semel.id.internal.snowflake.SlotSource;
import dev.semel.id.internal.snowflake.Tick;
import dev.semel.id.internal.snowflake.TickClock;
import dev.semel.internal.Checks;
import dev.semel.store.Store;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Issues positive 64-bit IDs that carry their time. They are unique among all generators of one namespace in one store,
 * and each is greater than every ID that this generator returned before the call began. Thread-safe and lock-free.
 *
 * <pre>{@code
 * try (Snowflake ids = Snowflake.builder(store).build()) {
 *     long id = ids.next();
 * }
 * }</pre>
 *
 * <p>Uniqueness does not depend on clocks. A generator leases a worker slot and issues only times that it has reserved
 * for that slot in the store; the slot's next holder starts above them.
 */
public final class Snowflake implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(1);

    private final TickClock clock;
    private final SlotSource slots;
    private final Duration maxWait;
    /** Null once closed. Each tick is later than the one that it replaces, which is why IDs rise. */
    private final AtomicReference<@Nullable Tick> current;

    private Snowflake(TickClock clock, SlotSource slots, Duration maxWait) {
        this.clock = clock;
        this.slots = slots;
        this.maxWait = maxWait;
        this.current = new AtomicReference<>(Tick.empty(clock.layout()));
    }

    /** Returns a builder of a generator that leases its worker slots from {@code store}, and never closes it. */
    public static Builder builder(Store store) {
        return new Builder(requireNonNull(store, "store"), 0, 0);
    }

    /**
     * Returns a builder of a generator that needs no store. You must then ensure that no two generators run with the
     * same numbers, and that after a restart the clock is past the last ID issued.
     */
    public static Builder fixedWorker(int dataCentre, int worker) {
        return new Builder(null, dataCentre, worker);
    }

    /**
     * Issues an ID. When a millisecond's IDs are used up, the call spins until the next.
     *
     * @throws IdException if, within {@link Builder#maxWait}, the clock does not come back within its tolerance or a
     *     lease that expired cannot be renewed or replaced; or if the layout's time is over
     * @throws IllegalStateException if the generator is closed
     */
    public long next() {
        Deadline deadline = null;
        while (true) {
            Tick tick = current.get();
            if (tick == null) {
                throw new IllegalStateException("This Snowflake generator is closed.");
            }
            long nanoTime = System.nanoTime();
            long now = clock.now();
            long lead = tick.time() - now;
            if (lead >= 0 && lead <= clock.tolerance() && tick.isLive(nanoTime)) {
                long id = tick.take();
                if (id != Tick.NONE_LEFT) {
                    return id;
                }
                // After the clock steps back, a tick lasts a real millisecond: no stall, and the lead cannot grow.
                if (!tick.isOver(nanoTime)) {
                    Thread.onSpinWait();
                    continue;
                }
            }
            long time = Math.max(now, tick.time() + 1);
            Tick successor = successorOf(tick, time, now);
            if (successor == null) {
                deadline = deadline == null ? Deadline.after(maxWait) : deadline;
                await(time, now, deadline);
                continue;
            }
            // The thread that opens a tick takes its first ID. Otherwise a fast clock could starve every call.
            long id = successor.take();
            if (current.compareAndSet(tick, successor)) {
                return id;
            }
        }
    }

    /** Returns the layout, which decodes this generator's IDs. */
    public SnowflakeLayout layout() {
        return new SnowflakeLayout(clock.layout());
    }

    /**
     * Stops issuing and frees the slots for the next generator. Waits up to five seconds for the store; if that fails,
     * the leases expire by themselves.
     */
    @Override
    public void close() {
        Tick last = current.getAndSet(null);
        if (last != null) {
            slots.close(last.time());
        }
    }

    /** Returns the first reserved tick from {@code earliest} on, or null if there is none yet. It is not full. */
    private @Nullable Tick successorOf(Tick tick, long earliest, long now) {
        clock.requireWithinLayout(earliest);
        List<Reservation> usable = new ArrayList<>(slots.reservations());
        usable.removeIf(reservation ->
                reservation.last() < earliest || reservation.deadline().hasPassed());
        long time = firstTick(usable, earliest);
        if (usable.isEmpty() || time - now > clock.tolerance()) {
            return null;
        }
        clock.requireWithinLayout(time);
        usable.removeIf(reservation -> reservation.first() > time || reservation.last() < time);
        return tick.next(time, usable);
    }

    private void await(long earliest, long now, Deadline deadline) {
        long time = firstTick(slots.reservations(), earliest);
        long excess = time - now - clock.tolerance();
        if (excess > maxWait.toMillis() || (excess > 0 && deadline.hasPassed())) {
            throw clock.clockBehind(time);
        }
        if (excess <= 0) {
            slots.requestTick(time);
            if (deadline.hasPassed()) {
                throw slots.failure();
            }
        }
        deadline.pause(POLL);
    }

    private static long firstTick(List<Reservation> reservations, long earliest) {
        long first = reservations.isEmpty() ? earliest : Long.MAX_VALUE;
        for (Reservation reservation : reservations) {
            first = Math.min(first, reservation.first());
        }
        return Math.max(first, earliest);
    }

    /**
     * Sets up a {@link Snowflake}. A value out of range causes an {@link IllegalArgumentException}. On a fixed worker,
     * a setting for leased slots causes an {@link IllegalStateException}.
     */
    public static final class Builder {
        private static final int MAX_SLOTS = 64;

        private final @Nullable Store store;
        private final int worker;
        private int dataCentre;
        private boolean oneDataCentre;
        private SnowflakeLayout layout = SnowflakeLayout.classic();
        private InstantSource clock = InstantSource.system();
        private Duration clockTolerance = Duration.ofSeconds(5);
        private Duration maxWait = IdSettings.DEFAULT_MAX_WAIT;
        private String namespace = IdSettings.DEFAULT_NAMESPACE;
        private Duration lease = Duration.ofSeconds(30);
        private int slots = 1;

        private Builder(@Nullable Store store, int dataCentre, int worker) {
            this.store = store;
            this.dataCentre = dataCentre;
            this.worker = worker;
        }

        /** Sets the layout, by default {@link SnowflakeLayout#classic()}. A namespace keeps its first layout. */
        public Builder layout(SnowflakeLayout layout) {
            this.layout = requireNonNull(layout, "layout");
            return this;
        }

        /** Sets the source of the IDs' time; the system clock by default. */
        public Builder clock(InstantSource clock) {
            this.clock = requireNonNull(clock, "clock");
            return this;
        }

        /**
         * Sets how far an ID's time may be ahead of the clock: 0 to 5 minutes, 5 seconds by default. If the clock steps
         * back by no more than this, calls neither wait nor fail.
         */
        public Builder clockTolerance(Duration tolerance) {
            this.clockTolerance = Checks.within("clockTolerance", tolerance, Duration.ZERO, Duration.ofMinutes(5));
            return this;
        }

        /**
         * Sets how long a call waits for the clock or the store, and how long {@link #build()} keeps starting new
         * searches for a slot: 1 millisecond to 10 minutes, 5 seconds by default.
         */
        public Builder maxWait(Duration maxWait) {
            this.maxWait = IdSettings.maxWait(maxWait);
            return this;
        }

        /**
         * Names the set of slots to lease from: 1 to 100 bytes, {@code default} by default. IDs are unique within a
         * namespace; two namespaces issue the same IDs.
         */
        public Builder namespace(String namespace) {
            requireStore("namespace");
            this.namespace = IdSettings.name("namespace", namespace);
            return this;
        }

        /**
         * Leases only the slots of one data centre, so that each data centre can have a store of its own. By default
         * the data centre's bits are leased along with the worker's.
         */
        public Builder dataCentre(int dataCentre) {
            requireStore("dataCentre");
            this.dataCentre = dataCentre;
            this.oneDataCentre = true;
            return this;
        }

        /** Sets how many slots to hold, each adding its IDs to every millisecond: 1 to 64, 1 by default. */
        public Builder slots(int slots) {
            requireStore("slots");
            this.slots = Checks.within("slots", slots, 1, MAX_SLOTS);
            return this;
        }

        /**
         * Sets how long a dead generator's slots stay taken: 100 milliseconds to 10 minutes, 30 seconds by default. A
         * lease is renewed after a third of this time, so a store outage of up to half of it has no effect.
         */
        public Builder lease(Duration lease) {
            requireStore("lease");
            this.lease = Checks.within("lease", lease, Duration.ofMillis(100), Duration.ofMinutes(10));
            return this;
        }

        /**
         * Takes the slots and starts the generator.
         *
         * @throws IdException if the store fails, no slot is free, the clock is behind every free slot or outside the
         *     layout's time, or the namespace has another layout
         */
        public Snowflake build() {
            TickClock ticks = new TickClock(clock, layout.bits, clockTolerance.toMillis());
            int firstSlot = layout.bits.slot(dataCentre, worker);
            ticks.requireWithinLayout(ticks.now());
            if (store == null) {
                return new Snowflake(ticks, new FixedSlot(firstSlot), maxWait);
            }
            int size = oneDataCentre ? layout.bits.workers() : layout.bits.slots();
            Checks.within("slots", slots, 1, Math.min(size, MAX_SLOTS));
            SlotPool pool = new SlotPool(store, namespace, ticks, lease, firstSlot, size);
            return new Snowflake(ticks, LeasedSlots.open(pool, slots, Deadline.after(maxWait)), maxWait);
        }

        private void requireStore(String setting) {
            if (store == null) {
                throw new IllegalStateException(
                        setting + " applies to leased slots. Remove it, or start from Snowflake.builder(store).");
            }
        }
    }
}

package dev.semel.id.internal.snowflake;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.id.IdException;
import dev.semel.id.IdException.Reason;
import dev.semel.id.Snowflake;
import dev.semel.id.internal.Deadline;
import dev.semel.id.internal.IdErrors;
import dev.semel.internal.DaemonThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Slots leased from a store. One daemon thread renews them, replaces any that are lost, and releases them. */
public final class LeasedSlots implements SlotSource {
    private static final Logger log = LoggerFactory.getLogger(Snowflake.class);
    private static final Duration MAX_RETRY_PAUSE = Duration.ofSeconds(1);
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(5);

    private final SlotPool pool;

    // Only the renewal thread uses these two lists. Together they always have the wanted number of slots.
    private final List<SlotLease> leases;
    private final List<Integer> lost = new ArrayList<>();

    private final Thread thread = DaemonThreads.create("semel-snowflake", this::renewUntilClosed);
    private final Semaphore wakeUps = new Semaphore(0);
    private final CountDownLatch closing = new CountDownLatch(1);
    private volatile List<Reservation> reservations = List.of();
    private volatile @Nullable RuntimeException failure;
    private volatile long wantedTick;
    private volatile long lastUsedTick = Long.MAX_VALUE;

    private LeasedSlots(SlotPool pool, List<SlotLease> leases) {
        this.pool = pool;
        this.leases = new ArrayList<>(leases);
    }

    /** Searches until the deadline, because another node's search may hold a free slot for a moment. */
    public static LeasedSlots open(SlotPool pool, int count, Deadline deadline) {
        while (true) {
            try {
                LeasedSlots slots = new LeasedSlots(pool, pool.take(count, List.of()));
                slots.publish();
                slots.thread.start();
                return slots;
            } catch (RuntimeException e) {
                IdException refusal = IdErrors.from(e);
                Reason reason = refusal.reason();
                if (reason == Reason.LAYOUT_CHANGED || reason == Reason.EXHAUSTED || deadline.hasPassed()) {
                    throw refusal;
                }
                deadline.pause(Duration.ofMillis(ThreadLocalRandom.current().nextLong(20, 250)));
            }
        }
    }

    @Override
    public List<Reservation> reservations() {
        return reservations;
    }

    @Override
    public void requestTick(long tick) {
        wantedTick = tick;
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    @Override
    public IdException failure() {
        RuntimeException last = failure;
        return last == null ? IdErrors.storeTooSlow() : IdErrors.from(last);
    }

    @Override
    public void close(long lastTick) {
        lastUsedTick = lastTick;
        closing.countDown();
        wakeUps.release();
        try {
            thread.join(CLOSE_WAIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void renewUntilClosed() {
        long renewalPause = pool.term().toNanos() / 3;
        long retryPause = Math.min(renewalPause / 3, MAX_RETRY_PAUSE.toNanos());
        try {
            while (true) {
                if (failure == null) {
                    boolean unused = wakeUps.tryAcquire(renewalPause, NANOSECONDS);
                }
                // Waiting callers cannot shorten the pause after a failure, or they would flood a struggling store.
                if (closing.await(failure == null ? 0 : retryPause, NANOSECONDS)) {
                    break;
                }
                renewAndReplace();
            }
            SlotPool.runOnAll(leases, lease -> lease.returnUnusedAndRelease(lastUsedTick));
        } catch (InterruptedException e) {
            failure = new IdException(
                    Reason.INTERRUPTED, "The thread that renews the slots was interrupted. Build a new generator.");
        } catch (RuntimeException e) {
            log.warn("Could not release {}; the leases will expire by themselves", leases, e);
        }
    }

    private void renewAndReplace() {
        try {
            renew();
            if (!lost.isEmpty()) {
                leases.addAll(pool.take(lost.size(), lost));
                lost.clear();
                publish();
            }
            if (failure != null) {
                log.info("Holding {} again", leases);
            }
            failure = null;
        } catch (RuntimeException e) {
            if (failure == null) {
                log.warn("Could not renew or replace a Snowflake slot of '{}'; still trying", pool.namespace(), e);
            }
            failure = e;
        }
    }

    private void renew() {
        long from = tickToReserveFrom();
        try {
            SlotPool.runOnAll(leases, lease -> lease.renew(from));
        } finally {
            for (SlotLease lease : List.copyOf(leases)) {
                if (lease.reservation().isEmpty()) {
                    log.warn("Lost {}; looking for a free slot", lease);
                    leases.remove(lease);
                    lost.add(lease.slot());
                }
            }
            publish();
        }
    }

    private long tickToReserveFrom() {
        TickClock clock = pool.clock();
        long now = clock.now();
        // A clock past the layout's end issues nothing, so it must not reserve ticks that would block the slot.
        return now > clock.layout().lastTick() ? 0 : Math.max(now, Math.min(wantedTick, now + clock.tolerance()));
    }

    private void publish() {
        reservations = leases.stream()
                .flatMap(lease -> lease.reservation().stream())
                .sorted(Comparator.comparingInt(Reservation::slot))
                .toList();
    }
}

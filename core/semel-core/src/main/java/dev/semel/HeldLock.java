package dev.semel;

import dev.semel.internal.Text;
import dev.semel.internal.Threads;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One holding of a {@link NamedLock}. It is renewed until it is closed or lost, and once lost it stays lost. Thread-safe. */
public final class HeldLock implements AutoCloseable {
    private enum Phase {
        HELD,
        LOST,
        CLOSED
    }

    private final StoreClient node;
    private final String name;
    private final String storedName;
    private final long holder;
    private final Duration lease;
    private final long token;
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.HELD);
    private final CompletableFuture<@Nullable Void> lost = new CompletableFuture<>();

    /** When the last write that the store confirmed was sent: the store's term began no earlier. */
    private volatile long renewedAt;

    HeldLock(StoreClient node, String name, String storedName, long holder, Duration lease, long token, long sentAt) {
        this.node = node;
        this.name = name;
        this.storedName = storedName;
        this.holder = holder;
        this.lease = lease;
        this.token = token;
        this.renewedAt = sentAt;
    }

    /**
     * A number greater than that of every earlier holder. Send it with each write, and have the receiver refuse a lower
     * number than it has seen: that stops a former holder that has not noticed yet.
     */
    public long fencingToken() {
        return token;
    }

    /** Whether the lock is still held. It turns false before the lock can pass on, even if the store is out of reach. */
    public boolean isHeld() {
        if (nanosLeft() <= 0) {
            lose();
        }
        return phase.get() == Phase.HELD;
    }

    /** A stage that completes if the lock is lost, and never if it is closed first. */
    public CompletionStage<@Nullable Void> lost() {
        return lost.minimalCompletionStage();
    }

    /** Frees the lock, unless another has it by now. If the store fails, the lock is free after one lease. */
    @Override
    public void close() {
        if (phase.getAndSet(Phase.CLOSED) != Phase.CLOSED) {
            try {
                Blocking.await(Stages.within(
                        node.timeout(), () -> node.store().leases().release(storedName, holder)));
            } catch (StoreUnavailableException e) {
                Events.LOG.warn("Lock {} stays taken until its lease runs out. {}", Text.quote(name), e.getMessage());
            }
        }
    }

    HeldLock startRenewing() {
        renewAtAThird();
        watchTheLease();
        return this;
    }

    private void renewAtAThird() {
        Threads.after(lease.dividedBy(3).minusNanos(System.nanoTime() - renewedAt), this::renew);
    }

    private void renew() {
        if (!isHeld()) {
            return;
        }
        long sentAt = System.nanoTime();
        // A renewal that hangs must leave time for another.
        Stages.within(lease.dividedBy(3), () -> node.store().leases().renew(storedName, holder, token, lease, 0))
                .whenComplete((renewed, failure) -> {
                    if (failure != null) {
                        Threads.after(lease.dividedBy(20), this::renew);
                    } else if (renewed) {
                        renewedAt = sentAt;
                        renewAtAThird();
                    } else {
                        lose();
                    }
                });
    }

    private void watchTheLease() {
        if (isHeld()) {
            Threads.after(Duration.ofNanos(nanosLeft()), this::watchTheLease);
        }
    }

    /** A tenth of the lease is given up, for clocks that run at different speeds and for the holder to stop. */
    private long nanosLeft() {
        return lease.toNanos() / 10 * 9 - (System.nanoTime() - renewedAt);
    }

    private void lose() {
        if (phase.compareAndSet(Phase.HELD, Phase.LOST)) {
            Threads.BACKGROUND.execute(() -> {
                Events.LOG.warn("Lock {} with fencing token {} was lost", Text.quote(name), token);
                lost.complete(null);
            });
        }
    }
}

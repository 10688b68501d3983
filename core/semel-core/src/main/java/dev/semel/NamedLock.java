package dev.semel;

import dev.semel.internal.BackOff;
import dev.semel.internal.Checks;
import dev.semel.internal.record.Tokens;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.LeaseStore;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A lock that every node in a namespace shares. It is a lease: it is renewed while held, and passes on when its holder
 * goes silent. A holder that is merely frozen can therefore wake up without it, so guard what matters with the
 * {@linkplain HeldLock#fencingToken() fencing token}.
 *
 * <p>It is neither reentrant nor fair, and belongs to no thread. Immutable and thread-safe.
 */
public final class NamedLock {
    private final StoreClient node;
    private final String name;
    private final String storedName;
    private final Duration lease;

    NamedLock(StoreClient node, String namespace, String name, Duration lease) {
        this.node = node;
        this.name = name;
        this.storedName = "lock:" + namespace.length() + ":" + namespace + ":" + name;
        this.lease = lease;
    }

    /**
     * Takes the lock if it is free.
     *
     * @return empty if another holds it
     * @throws StoreUnavailableException if the store fails
     */
    public Optional<HeldLock> tryAcquire() {
        if (node.isClosing()) {
            throw StoreUnavailableException.closed();
        }
        LeaseStore leases = node.store().leases();
        long holder = Tokens.next();
        long sentAt = System.nanoTime();
        CompletableFuture<Optional<LeaseStore.Grant>> answer =
                Stages.start(() -> leases.acquire(storedName, holder, lease));
        try {
            return Blocking.await(Stages.within(node.timeout(), () -> answer))
                    .map(grant ->
                            new HeldLock(node, name, storedName, holder, lease, grant.token(), sentAt).startRenewing());
        } catch (StoreUnavailableException e) {
            // It may have been taken all the same. Should this fail too, it is free again after one lease.
            answer.whenComplete((late, failure) -> leases.release(storedName, holder));
            throw e;
        }
    }

    /**
     * Takes the lock, waiting up to {@code longest} for it.
     *
     * @return empty if others held it all that time
     * @throws StoreUnavailableException if the store fails
     */
    public Optional<HeldLock> tryAcquire(Duration longest) throws InterruptedException {
        long deadline = System.nanoTime()
                + Checks.within("wait", longest, Duration.ZERO, Checks.CENTURY).toNanos();
        BackOff pauses = BackOff.forWaiting();
        Optional<HeldLock> held = tryAcquire();
        while (held.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.sleep(pauses.nextBefore(deadline).toNanos());
            held = tryAcquire();
        }
        return held;
    }

    @Override
    public String toString() {
        return name;
    }
}

package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.lease.LockQueues;
import java.time.Duration;
import java.util.Optional;

/**
 * A lock that all nodes in a namespace share. It is a lease: it is renewed while it is held, and becomes free when its
 * holder stops renewing it. A frozen holder can therefore lose the lock without knowing, so protect important writes
 * with the {@linkplain HeldLock#fencingToken() fencing token}.
 *
 * <p>It is neither reentrant nor fair, and it is not tied to a thread. Immutable and thread-safe.
 */
public final class NamedLock {
    private final LockQueues queues;
    private final String name;
    private final Duration lease;

    NamedLock(LockQueues queues, String name, Duration lease) {
        this.queues = queues;
        this.name = name;
        this.lease = lease;
    }

    /**
     * Acquires the lock if it is free.
     *
     * @return empty if someone else holds it
     * @throws StoreUnavailableException if the store fails
     */
    public Optional<HeldLock> tryAcquire() {
        return queues.tryAcquire(name, lease).map(HeldLock::new);
    }

    /**
     * Acquires the lock, waiting up to {@code timeout} for it.
     *
     * @return empty if others held it all that time
     * @throws StoreUnavailableException if the store fails
     */
    public Optional<HeldLock> tryAcquire(Duration timeout) throws InterruptedException {
        return queues.tryAcquire(name, lease, Checks.within("wait", timeout, Duration.ZERO, Checks.CENTURY))
                .map(HeldLock::new);
    }

    @Override
    public String toString() {
        return name;
    }
}

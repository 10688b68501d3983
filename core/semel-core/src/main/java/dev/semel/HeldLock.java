package dev.semel;

import dev.semel.internal.lock.LockLease;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One holding of a {@link NamedLock}. It is renewed until it is closed or lost, and once lost it stays lost. Thread-safe. */
public final class HeldLock implements AutoCloseable {
    private final LockLease lease;

    HeldLock(LockLease lease) {
        this.lease = lease;
    }

    /**
     * A number greater than that of every earlier holder. Send it with each write, and have the receiver refuse a lower
     * number than it has seen: that stops a former holder that has not noticed yet.
     */
    public long fencingToken() {
        return lease.token();
    }

    /** Whether the lock is still held. It turns false before the lock can pass on, even if the store is out of reach. */
    public boolean isHeld() {
        return lease.isHeld();
    }

    /** A stage that completes if the lock is lost, and never if it is closed first. */
    public CompletionStage<@Nullable Void> lost() {
        return lease.lost();
    }

    /** Frees the lock, unless another has it by now. If the store fails, the lock is free after one lease. */
    @Override
    public void close() {
        lease.release();
    }
}

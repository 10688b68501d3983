package dev.semel;

import dev.semel.internal.lease.LockLease;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * An acquired {@link NamedLock}. It is renewed until it is closed or lost. A lost lock never becomes held again.
 * Thread-safe.
 */
public final class HeldLock implements AutoCloseable {
    private final LockLease lease;

    HeldLock(LockLease lease) {
        this.lease = lease;
    }

    /**
     * Returns a number that is greater than that of every earlier holder. Send it with each write, and make the
     * receiver refuse a number lower than one it has seen. That stops a former holder that does not yet know that it
     * lost the lock.
     */
    public long fencingToken() {
        return lease.token();
    }

    /**
     * Returns whether the lock is still held. It becomes false before anyone else can acquire the lock, even if the
     * store cannot be reached.
     */
    public boolean isHeld() {
        return lease.isHeld();
    }

    /** Returns a stage that completes if the lock is lost. It never completes if the lock is closed first. */
    public CompletionStage<@Nullable Void> lost() {
        return lease.lost();
    }

    /**
     * Releases the lock, unless someone else holds it by now. If the store fails, the lock becomes free after one
     * lease.
     */
    @Override
    public void close() {
        lease.release();
    }
}

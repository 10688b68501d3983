package dev.semel.internal.memory;

import dev.semel.store.LeaseStore;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** The leases of a memory store. */
public final class MemoryLeases implements LeaseStore {
    private static final Lease NEVER_HELD = new Lease(false, 0, 0, 0, 0);

    private final Map<String, Lease> byName = new HashMap<>();
    private final MemoryLock lock;
    private final InstantSource clock;
    private final int maxNames;

    public MemoryLeases(MemoryLock lock, InstantSource clock, int maxNames) {
        this.lock = lock;
        this.clock = clock;
        this.maxNames = maxNames;
    }

    @Override
    public CompletionStage<Optional<Grant>> acquire(String name, long holder, Duration term) {
        return lock.run(() -> {
            if (byName.size() >= maxNames && !byName.containsKey(name)) {
                throw new StoreException(
                        StoreException.Kind.NO_ROOM,
                        "The memory store already has " + maxNames + " lease names. Use fewer, or raise maxNames.");
            }
            long now = clock.millis();
            Lease lease = byName.getOrDefault(name, NEVER_HELD);
            boolean own = lease.isHeldBy(holder);
            if (!own && lease.held && lease.deadline > now) {
                return Optional.empty();
            }
            long token = own ? lease.token : lease.token + 1;
            byName.put(name, new Lease(true, holder, now + term.toMillis(), token, lease.mark));
            return Optional.of(new Grant(token, lease.mark));
        });
    }

    @Override
    public CompletionStage<Boolean> renew(String name, long holder, long token, Duration term, long mark) {
        return lock.run(() -> {
            Lease lease = byName.getOrDefault(name, NEVER_HELD);
            if (!lease.isHeldBy(holder) || lease.token != token) {
                return false;
            }
            long deadline = clock.millis() + term.toMillis();
            byName.put(name, new Lease(true, holder, deadline, lease.token, Math.max(lease.mark, mark)));
            return true;
        });
    }

    @Override
    public CompletionStage<Void> release(String name, long holder) {
        return lock.run(() -> {
            Lease lease = byName.getOrDefault(name, NEVER_HELD);
            if (lease.isHeldBy(holder)) {
                byName.put(name, new Lease(false, 0, 0, lease.token, lease.mark));
            }
            return null;
        });
    }

    private record Lease(boolean held, long holder, long deadline, long token, long mark) {
        boolean isHeldBy(long candidate) {
            return held && holder == candidate;
        }
    }
}

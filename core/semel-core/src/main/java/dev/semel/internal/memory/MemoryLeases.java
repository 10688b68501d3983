package dev.semel.internal.memory;

import dev.semel.store.LeaseStore;
import dev.semel.store.Page;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The leases of a memory store. */
public final class MemoryLeases implements LeaseStore {
    private static final State NEVER_HELD = new State(false, 0, 0, 0, 0);

    private final NavigableMap<String, State> byName = new TreeMap<>();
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
            requireRoomFor(name);
            long now = clock.millis();
            State lease = byName.getOrDefault(name, NEVER_HELD);
            boolean own = lease.isHeldBy(holder);
            if (!own && lease.held && lease.deadline > now) {
                return Optional.empty();
            }
            long token = own ? lease.token : lease.token + 1;
            byName.put(name, new State(true, holder, now + term.toMillis(), token, lease.mark));
            return Optional.of(new Grant(token, lease.mark));
        });
    }

    @Override
    public CompletionStage<Boolean> renew(String name, long holder, long token, Duration term, long mark) {
        return lock.run(() -> {
            State lease = byName.getOrDefault(name, NEVER_HELD);
            if (!lease.isHeldBy(holder) || lease.token != token) {
                return false;
            }
            long deadline = clock.millis() + term.toMillis();
            byName.put(name, new State(true, holder, deadline, lease.token, Math.max(lease.mark, mark)));
            return true;
        });
    }

    @Override
    public CompletionStage<Void> release(String name, long holder) {
        return lock.run(() -> {
            State lease = byName.getOrDefault(name, NEVER_HELD);
            if (lease.isHeldBy(holder)) {
                byName.put(name, new State(false, 0, 0, lease.token, lease.mark));
            }
            return null;
        });
    }

    @Override
    public CompletionStage<Page<Lease>> list(@Nullable String cursor, int limit) {
        return lock.run(() -> MemoryPages.byName(
                byName,
                cursor,
                limit,
                (name, lease) ->
                        new Lease(name, lease.token, lease.mark, lease.held && lease.deadline > clock.millis())));
    }

    @Override
    public CompletionStage<Void> raise(String name, long token, long mark) {
        return lock.run(() -> {
            requireRoomFor(name);
            State old = byName.getOrDefault(name, NEVER_HELD);
            byName.put(
                    name,
                    new State(
                            old.held, old.holder, old.deadline, Math.max(old.token, token), Math.max(old.mark, mark)));
            return null;
        });
    }

    private void requireRoomFor(String name) {
        if (byName.size() >= maxNames && !byName.containsKey(name)) {
            throw new StoreException(
                    StoreException.Kind.NO_ROOM,
                    "The memory store already has " + maxNames + " lease names. Use fewer, or raise maxNames.");
        }
    }

    private record State(boolean held, long holder, long deadline, long token, long mark) {
        boolean isHeldBy(long candidate) {
            return held && holder == candidate;
        }
    }
}

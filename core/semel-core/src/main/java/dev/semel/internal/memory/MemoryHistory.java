package dev.semel.internal.memory;

import static dev.semel.store.StoreException.Kind.NO_ROOM;

import dev.semel.store.HistoryEntry;
import dev.semel.store.HistoryStore;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The history of a memory store. It has its own size limit, so that a store full of records can still be repaired. */
public final class MemoryHistory implements HistoryStore {
    /** The longest record id, and the objects that hold and index one entry. */
    private static final int OVERHEAD_BYTES = RecordId.MAX_BYTES + 280;

    private final Set<Long> ids = new HashSet<>();
    private final NavigableMap<Position, HistoryEntry> byTime = new TreeMap<>(Position.ORDER.reversed());
    private final NavigableMap<Position, HistoryEntry> byExpiry = new TreeMap<>(Position.ORDER);
    private final MemoryLock lock;
    private final InstantSource clock;
    private final long maxBytes;
    private long usedBytes;

    public MemoryHistory(MemoryLock lock, InstantSource clock, long maxBytes) {
        this.lock = lock;
        this.clock = clock;
        this.maxBytes = maxBytes;
    }

    @Override
    public CompletionStage<Void> add(HistoryEntry entry) {
        return lock.run(() -> {
            addWith(entry, () -> {});
            return null;
        });
    }

    /** Makes the change and adds the entry, or throws and does neither. The caller holds the lock. */
    void addWith(@Nullable HistoryEntry entry, Runnable change) {
        if (entry == null || ids.contains(entry.id())) {
            change.run();
            return;
        }
        while (usedBytes > maxBytes - size(entry)) {
            if (!dropOneExpired()) {
                throw new StoreException(
                        NO_ROOM,
                        "The memory store's history is full. Raise maxHistoryBytes, or shorten the retention.");
            }
        }
        change.run();
        long time = entry.time() == HistoryEntry.NOW ? clock.millis() : entry.time();
        HistoryEntry stored = new HistoryEntry(entry.id(), entry.recordId(), time, entry.retention(), entry.body());
        ids.add(stored.id());
        byTime.put(new Position(time, stored.id()), stored);
        byExpiry.put(new Position(expiry(stored), stored.id()), stored);
        usedBytes += size(stored);
    }

    @Override
    public CompletionStage<Page<HistoryEntry>> list(@Nullable RecordId recordId, @Nullable String cursor, int limit) {
        return lock.run(() -> {
            long now = clock.millis();
            Stream<HistoryEntry> rest = (cursor == null ? byTime : byTime.tailMap(Position.of(cursor), false))
                    .values().stream()
                            .filter(entry ->
                                    expiry(entry) > now && (recordId == null || recordId.equals(entry.recordId())));
            return MemoryPages.first(rest, limit, entry -> entry.time() + "." + entry.id());
        });
    }

    @Override
    public CompletionStage<Integer> purge(int limit) {
        return lock.run(() -> {
            int purged = 0;
            while (purged < limit && dropOneExpired()) {
                purged++;
            }
            return purged;
        });
    }

    private boolean dropOneExpired() {
        if (byExpiry.isEmpty() || byExpiry.firstKey().time() > clock.millis()) {
            return false;
        }
        HistoryEntry entry = byExpiry.pollFirstEntry().getValue();
        ids.remove(entry.id());
        byTime.remove(new Position(entry.time(), entry.id()));
        usedBytes -= size(entry);
        return true;
    }

    private static long expiry(HistoryEntry entry) {
        return entry.time() + entry.retention().toMillis();
    }

    private static long size(HistoryEntry entry) {
        return (long) OVERHEAD_BYTES + entry.body().length;
    }

    private record Position(long time, long id) {
        static final Comparator<Position> ORDER =
                Comparator.comparingLong(Position::time).thenComparingLong(Position::id);

        static Position of(String cursor) {
            return MemoryPages.parse(cursor, (time, id) -> new Position(time, Long.parseLong(id)));
        }
    }
}

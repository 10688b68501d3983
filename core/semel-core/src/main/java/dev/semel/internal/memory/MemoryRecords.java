package dev.semel.internal.memory;

import static dev.semel.store.StoreException.Kind.NO_ROOM;

import dev.semel.store.Edit;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The records of a memory store, and the room that they take. {@link MemoryLock} admits one caller at a time. */
public final class MemoryRecords {
    /** The longest id, and the objects that hold and index one record. */
    private static final int OVERHEAD_BYTES = RecordId.MAX_BYTES + 280;

    private static final int RESERVED_PAYLOAD_BYTES = 1024;
    private static final byte[] NO_PAYLOAD = {};
    private static final Comparator<Position> EARLIEST_FIRST =
            Comparator.comparingLong(Position::deadline).thenComparing(Position::id);

    private final Map<RecordId, Entry> byId = new HashMap<>();
    private final NavigableMap<Position, Entry> unfinished = new TreeMap<>(EARLIEST_FIRST);
    private final NavigableMap<Position, Entry> completed = new TreeMap<>(EARLIEST_FIRST);
    private final InstantSource clock;
    private final int maxRecords;
    private final long maxBytes;
    private long usedBytes;

    public MemoryRecords(InstantSource clock, int maxRecords, long maxBytes) {
        this.clock = clock;
        this.maxRecords = maxRecords;
        this.maxBytes = maxBytes;
    }

    public Optional<StoredRecord> claim(Write write) {
        long now = clock.millis();
        Entry found = live(write.id(), now);
        if (found != null) {
            return Optional.of(found.readAt(now, found.write.requirePayload()));
        }
        Duration term = Objects.requireNonNull(write.term(), "a claim needs a term");
        insert(new Entry(write, now, now + term.toMillis()), now);
        return Optional.empty();
    }

    public boolean replace(long stamp, Write write) {
        Entry old = byId.get(write.id());
        if (old == null || !old.isUnfinishedWith(stamp)) {
            return false;
        }
        overwrite(old, write, clock.millis());
        return true;
    }

    public boolean remove(RecordId id, long stamp) {
        Entry old = byId.get(id);
        if (old == null || !old.isUnfinishedWith(stamp)) {
            return false;
        }
        drop(old);
        return true;
    }

    public boolean edit(Edit edit, MemoryHistory history) {
        long now = clock.millis();
        Entry old = live(edit.id(), now);
        if (old == null || old.write.stamp() != edit.stamp()) {
            return false;
        }
        Write write = edit.write();
        history.addWith(edit.entry(), write == null ? () -> drop(old) : () -> overwrite(old, write, now));
        return true;
    }

    public void putIfAbsent(StoredRecord copy) {
        long now = clock.millis();
        if (live(copy.id(), now) == null) {
            Write write = new Write(copy.id(), copy.stamp(), copy.completed(), null, copy.header(), copy.payload());
            insert(new Entry(write, copy.createdAt(), copy.deadline()), now);
        }
    }

    public Optional<StoredRecord> read(RecordId id) {
        long now = clock.millis();
        return Optional.ofNullable(live(id, now)).map(found -> found.readAt(now, found.write.requirePayload()));
    }

    public Page<StoredRecord> listUnfinished(long from, @Nullable String cursor, int limit) {
        Position first = new Position(from, RecordId.of(new byte[RecordId.DIGEST_BYTES + 1]));
        return page(cursor == null ? unfinished.tailMap(first, true) : unfinished, cursor, limit);
    }

    /** Goes from the latest deadline down, so that the listing ends at the first expired record. */
    public Page<StoredRecord> listCompleted(@Nullable String cursor, int limit) {
        return page(completed.descendingMap(), cursor, limit);
    }

    public int purge(int limit) {
        long now = clock.millis();
        int purged = 0;
        while (purged < limit && dropOneExpired(now)) {
            purged++;
        }
        return purged;
    }

    private Page<StoredRecord> page(NavigableMap<Position, Entry> index, @Nullable String cursor, int limit) {
        long now = clock.millis();
        Stream<StoredRecord> rest = (cursor == null ? index : index.tailMap(Position.of(cursor), false))
                .values().stream()
                        .takeWhile(entry -> !entry.isExpired(now))
                        .map(entry -> entry.readAt(now, NO_PAYLOAD));
        return MemoryPages.first(rest, limit, last -> last.deadline() + "." + last.id());
    }

    private void insert(Entry entry, long now) {
        makeRoom(1, entry.bytes(), now);
        add(entry);
    }

    private void overwrite(Entry old, Write write, long now) {
        Duration term = write.term();
        Write whole = write.payload() != null
                ? write
                : new Write(write.id(), write.stamp(), write.completed(), term, write.header(), old.write.payload());
        Entry entry = new Entry(whole, old.createdAt, term == null ? old.deadline : now + term.toMillis());
        makeRoom(0, entry.bytes() - old.bytes(), now);
        drop(old);
        add(entry);
    }

    private @Nullable Entry live(RecordId id, long now) {
        Entry entry = byId.get(id);
        if (entry != null && entry.isExpired(now)) {
            drop(entry);
            return null;
        }
        return entry;
    }

    private void makeRoom(int records, long bytes, long now) {
        while (byId.size() > maxRecords - records || usedBytes > maxBytes - Math.max(bytes, 0)) {
            if (!dropOneExpired(now)) {
                throw new StoreException(
                        NO_ROOM,
                        "The memory store is full: it holds " + byId.size() + " of " + maxRecords + " records in "
                                + usedBytes + " of " + maxBytes + " bytes, and this write needs " + bytes
                                + " more. Raise its limits, shorten the retention, or use a store on disk.");
            }
        }
    }

    private boolean dropOneExpired(long now) {
        Map.Entry<Position, Entry> earliest = completed.firstEntry();
        if (earliest == null || !earliest.getValue().isExpired(now)) {
            return false;
        }
        drop(earliest.getValue());
        return true;
    }

    private void add(Entry entry) {
        byId.put(entry.write.id(), entry);
        (entry.write.completed() ? completed : unfinished).put(entry.position(), entry);
        usedBytes += entry.bytes();
    }

    private void drop(Entry entry) {
        byId.remove(entry.write.id());
        (entry.write.completed() ? completed : unfinished).remove(entry.position());
        usedBytes -= entry.bytes();
    }

    private record Entry(Write write, long createdAt, long deadline) {
        boolean isExpired(long now) {
            return write.completed() && deadline <= now;
        }

        boolean isUnfinishedWith(long stamp) {
            return !write.completed() && write.stamp() == stamp;
        }

        /** An unfinished record reserves room for the small write that will end it, so that this write always fits. */
        long bytes() {
            long header = write.header().length;
            long payload = write.requirePayload().length;
            return write.completed()
                    ? OVERHEAD_BYTES + header + payload
                    : OVERHEAD_BYTES + Write.MAX_HEADER_BYTES + Math.max(payload, RESERVED_PAYLOAD_BYTES);
        }

        Position position() {
            return new Position(deadline, write.id());
        }

        StoredRecord readAt(long now, byte[] payload) {
            return new StoredRecord(
                    write.id(), write.stamp(), write.completed(), createdAt, deadline, now, write.header(), payload);
        }
    }

    private record Position(long deadline, RecordId id) {
        static Position of(String cursor) {
            return MemoryPages.parse(
                    cursor,
                    (deadline, id) ->
                            new Position(deadline, RecordId.of(HexFormat.of().parseHex(id))));
        }
    }
}

package dev.semel.jdbc.internal.batch;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The requests that go to the database together. It writes each id at most once, and lists its claims in the order of
 * their ids, so that the batches of two nodes take their locks in the same order.
 */
public final class RequestBatch {
    public static final int MAX_REQUESTS = 128;

    /** The most bytes that a batch writes. A larger write gets a batch of its own. */
    static final int MAX_BYTES = 512 * 1024;

    /** About the most payload bytes that a batch reads. Each record beyond that is read in a batch of its own. */
    public static final int MAX_READ_BYTES = 8 << 20;

    private final boolean mixesWrites;
    private final List<StoreRequest<?>> requests = new ArrayList<>();
    private final SortedMap<RecordId, StoreRequest.Claim> claims = new TreeMap<>();
    private final Map<RecordId, StoreRequest.Replace> replacements = new TreeMap<>();
    private final Map<RecordId, StoreRequest.Remove> removals = new TreeMap<>();
    private final Set<RecordId> reads = new HashSet<>();
    private @Nullable RecordId onlyId;
    private long bytes;
    private boolean full;

    /** What a batch did: the ids that it wrote, the records that it then read, and those that were too large or expired. */
    public record Result(
            Set<RecordId> written, Map<RecordId, StoredRecord> found, Set<RecordId> unread, Set<RecordId> expired) {
        public Result() {
            this(new HashSet<>(), new HashMap<>(), new HashSet<>(), new HashSet<>());
        }

        public void add(StoredRecord record) {
            if (RecordRows.expired(record)) {
                expired.add(record.id());
            } else {
                found.put(record.id(), record);
            }
        }

        /** Adds a row of {@link RecordRows#LIMITED_COLUMNS}, and returns its record, whose payload may be missing. */
        public StoredRecord addLimited(ResultSet row) throws SQLException {
            StoredRecord record = RecordRows.record(row);
            if (row.wasNull() && !RecordRows.expired(record)) {
                unread.add(record.id());
            } else {
                add(record);
            }
            return record;
        }
    }

    public RequestBatch(boolean mixesWrites) {
        this.mixesWrites = mixesWrites;
    }

    /** Returns the longest payload to read in a query for this many records. A longer one is read separately. */
    public int payloadLimit(int records) {
        return onlyId != null ? Integer.MAX_VALUE : Math.min(MAX_BYTES, MAX_READ_BYTES / Math.max(1, records));
    }

    /** Adds the request and returns true, unless it must wait for another batch. An empty batch accepts any request. */
    public boolean offer(StoreRequest<?> request) {
        boolean alone = request.alone
                || request instanceof StoreRequest.Standalone
                || (request instanceof StoreRequest.Remove && !mixesWrites);
        if (requests.isEmpty()) {
            onlyId = request.readsLargeRecord ? idReadBy(request) : null;
        } else if (full || alone || bytes + request.bytes > MAX_BYTES) {
            return false;
        } else if (onlyId == null ? request.readsLargeRecord : !onlyId.equals(idReadBy(request))) {
            return false;
        }
        if (!register(request)) {
            return false;
        }
        requests.add(request);
        bytes += request.bytes;
        full = alone || requests.size() == MAX_REQUESTS;
        return true;
    }

    private static @Nullable RecordId idReadBy(StoreRequest<?> request) {
        if (request instanceof StoreRequest.Claim claim) {
            return claim.write.id();
        }
        return request instanceof StoreRequest.Read read ? read.id : null;
    }

    private boolean register(StoreRequest<?> request) {
        if (request instanceof StoreRequest.Claim claim) {
            if (!mixesWrites && !replacements.isEmpty()) {
                return false;
            }
            if (writes(claim.write.id())) {
                // This claim only reads the result of the earlier write. If it finds no record, it is tried again.
                reads.add(claim.write.id());
            } else {
                claims.put(claim.write.id(), claim);
            }
        } else if (request instanceof StoreRequest.Replace replace) {
            if (writes(replace.write.id()) || (!mixesWrites && !claims.isEmpty())) {
                return false;
            }
            replacements.put(replace.write.id(), replace);
        } else if (request instanceof StoreRequest.Remove remove) {
            if (writes(remove.id)) {
                return false;
            }
            removals.put(remove.id, remove);
        } else if (request instanceof StoreRequest.Read read) {
            reads.add(read.id);
        }
        return true;
    }

    private boolean writes(RecordId id) {
        return claims.containsKey(id) || replacements.containsKey(id) || removals.containsKey(id);
    }

    /** Returns whether the claim is the batch's write of its id. Any other claim of that id only reads. */
    boolean writes(StoreRequest.Claim claim) {
        return claim.equals(claims.get(claim.write.id()));
    }

    public int size() {
        return requests.size();
    }

    boolean isFull() {
        return full;
    }

    boolean hasWrites() {
        return !claims.isEmpty() || !replacements.isEmpty() || !removals.isEmpty();
    }

    List<StoreRequest<?>> requests() {
        return requests;
    }

    public List<Write> claims() {
        List<Write> writes = new ArrayList<>(claims.size());
        claims.values().forEach(claim -> writes.add(claim.write));
        return writes;
    }

    /** Returns the ids of the claims that an expired record kept out of an earlier batch. */
    public List<RecordId> expiredClaims() {
        List<RecordId> ids = new ArrayList<>();
        for (StoreRequest.Claim claim : claims.values()) {
            if (claim.metExpiredRecord) {
                ids.add(claim.write.id());
            }
        }
        return ids;
    }

    public Collection<StoreRequest.Replace> replacements() {
        return replacements.values();
    }

    public Collection<StoreRequest.Remove> removals() {
        return removals.values();
    }

    /** Returns the ids to read after the writes, apart from those of {@link #claims}. */
    public Set<RecordId> reads() {
        return reads;
    }

    /** Returns the ids whose records must be read once {@code written} have been written. */
    public Set<RecordId> wanted(Set<RecordId> written) {
        Set<RecordId> wanted = new HashSet<>(claims.keySet());
        wanted.removeAll(written);
        wanted.addAll(reads);
        return wanted;
    }

    /** Completes the requests that the result answers, and returns the others. */
    List<StoreRequest<?>> complete(Result result) {
        List<StoreRequest<?>> again = new ArrayList<>();
        for (StoreRequest<?> request : requests) {
            if (request instanceof StoreRequest.Replace replace) {
                replace.future.complete(result.written().contains(replace.write.id()));
            } else if (request instanceof StoreRequest.Remove remove) {
                remove.future.complete(result.written().contains(remove.id));
            } else if (request instanceof StoreRequest.Claim claim && stored(claim, result)) {
                claim.future.complete(Optional.empty());
            } else if (result.unread().contains(idReadBy(request))) {
                request.readsLargeRecord = true;
                again.add(request);
            } else if (request instanceof StoreRequest.Read read) {
                read.future.complete(Optional.ofNullable(result.found().get(read.id)));
            } else if (request instanceof StoreRequest.Claim claim
                    && result.found().containsKey(claim.write.id())) {
                claim.future.complete(Optional.of(result.found().get(claim.write.id())));
            } else if (request instanceof StoreRequest.Claim claim
                    && !claim.metExpiredRecord
                    && result.expired().contains(claim.write.id())) {
                claim.metExpiredRecord = true;
                again.add(request);
            } else {
                request.postpone("an open transaction holds the lock for this key");
                again.add(request);
            }
        }
        return again;
    }

    private boolean stored(StoreRequest.Claim claim, Result result) {
        return writes(claim) && result.written().contains(claim.write.id());
    }
}

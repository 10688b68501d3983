package dev.semel.jdbc;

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
 * The tasks that go to the database together. It writes each id at most once, and lists its claims in the order of
 * their ids, so that the batches of two nodes take their locks in the same order.
 */
final class Batch {
    static final int MAX_TASKS = 128;

    /** The most that a batch writes. A write that is larger goes in a batch of its own. */
    static final int MAX_BYTES = 512 * 1024;

    /** About the most payload that a batch reads. Records past it are left unread, and each then gets its own batch. */
    static final int MAX_READ_BYTES = 8 << 20;

    private final boolean mixesWrites;
    private final List<Task<?>> tasks = new ArrayList<>();
    private final SortedMap<RecordId, Task.Claim> claims = new TreeMap<>();
    private final Map<RecordId, Task.Replace> replacements = new TreeMap<>();
    private final Map<RecordId, Task.Remove> removals = new TreeMap<>();
    private final Set<RecordId> reads = new HashSet<>();
    private @Nullable RecordId onlyId;
    private long bytes;
    private boolean full;

    /** What a batch did: the ids that it wrote, the unexpired records that it then read, and those it left unread. */
    record Result(Set<RecordId> written, Map<RecordId, StoredRecord> found, Set<RecordId> unread) {
        Result() {
            this(new HashSet<>(), new HashMap<>(), new HashSet<>());
        }

        void add(StoredRecord record) {
            if (!Rows.expired(record)) {
                found.put(record.id(), record);
            }
        }

        /** Adds a row of {@link Rows#LIMITED_COLUMNS}, and returns its record, whose payload may be missing. */
        StoredRecord addLimited(ResultSet row) throws SQLException {
            StoredRecord record = Rows.record(row);
            if (row.wasNull() && !Rows.expired(record)) {
                unread.add(record.id());
            } else {
                add(record);
            }
            return record;
        }
    }

    Batch(boolean mixesWrites) {
        this.mixesWrites = mixesWrites;
    }

    /** The longest payload to read in a query for this many records. A longer one is a large task's to read. */
    int payloadLimit(int records) {
        return onlyId != null ? Integer.MAX_VALUE : Math.min(MAX_BYTES, MAX_READ_BYTES / Math.max(1, records));
    }

    /** Takes the task unless it must wait for another batch. An empty batch takes any task. */
    boolean offer(Task<?> task) {
        boolean alone = task.alone || task instanceof Task.Solo || (task instanceof Task.Remove && !mixesWrites);
        if (tasks.isEmpty()) {
            onlyId = task.readsMuch ? wantedBy(task) : null;
        } else if (full || alone || bytes + task.bytes > MAX_BYTES) {
            return false;
        } else if (onlyId == null ? task.readsMuch : !onlyId.equals(wantedBy(task))) {
            return false;
        }
        if (!place(task)) {
            return false;
        }
        tasks.add(task);
        bytes += task.bytes;
        full = alone || tasks.size() == MAX_TASKS;
        return true;
    }

    private static @Nullable RecordId wantedBy(Task<?> task) {
        if (task instanceof Task.Claim claim) {
            return claim.write.id();
        }
        return task instanceof Task.Read read ? read.id : null;
    }

    private boolean place(Task<?> task) {
        if (task instanceof Task.Claim claim) {
            if (!mixesWrites && !replacements.isEmpty()) {
                return false;
            }
            if (writes(claim.write.id())) {
                // It reads what the earlier write leaves, and goes round again if that is nothing.
                reads.add(claim.write.id());
            } else {
                claims.put(claim.write.id(), claim);
            }
        } else if (task instanceof Task.Replace replace) {
            if (writes(replace.write.id()) || (!mixesWrites && !claims.isEmpty())) {
                return false;
            }
            replacements.put(replace.write.id(), replace);
        } else if (task instanceof Task.Remove remove) {
            if (writes(remove.id)) {
                return false;
            }
            removals.put(remove.id, remove);
        } else if (task instanceof Task.Read read) {
            reads.add(read.id);
        }
        return true;
    }

    private boolean writes(RecordId id) {
        return claims.containsKey(id) || replacements.containsKey(id) || removals.containsKey(id);
    }

    boolean isFull() {
        return full;
    }

    boolean hasWrites() {
        return !claims.isEmpty() || !replacements.isEmpty() || !removals.isEmpty();
    }

    List<Task<?>> tasks() {
        return tasks;
    }

    List<Write> claims() {
        return claims.values().stream().map(claim -> claim.write).toList();
    }

    Collection<Task.Replace> replacements() {
        return replacements.values();
    }

    Collection<Task.Remove> removals() {
        return removals.values();
    }

    /** The ids to read after the writes, apart from those of {@link #claims}. */
    Set<RecordId> reads() {
        return reads;
    }

    /** The ids whose records are wanted once {@code written} have been written. */
    Set<RecordId> wanted(Set<RecordId> written) {
        Set<RecordId> wanted = new HashSet<>(claims.keySet());
        wanted.removeAll(written);
        wanted.addAll(reads);
        return wanted;
    }

    /** Answers the tasks that the result settles, and returns the others. */
    List<Task<?>> answer(Result result) {
        List<Task<?>> again = new ArrayList<>();
        for (Task<?> task : tasks) {
            if (task instanceof Task.Replace replace) {
                replace.answer.complete(result.written().contains(replace.write.id()));
            } else if (task instanceof Task.Remove remove) {
                remove.answer.complete(result.written().contains(remove.id));
            } else if (task instanceof Task.Claim claim && stored(claim, result)) {
                claim.answer.complete(Optional.empty());
            } else if (result.unread().contains(wantedBy(task))) {
                task.readsMuch = true;
                again.add(task);
            } else if (task instanceof Task.Read read) {
                read.answer.complete(Optional.ofNullable(result.found().get(read.id)));
            } else if (task instanceof Task.Claim claim && result.found().containsKey(claim.write.id())) {
                claim.answer.complete(Optional.of(result.found().get(claim.write.id())));
            } else {
                task.postpone("an open transaction holds the lock for this key");
                again.add(task);
            }
        }
        return again;
    }

    private boolean stored(Task.Claim claim, Result result) {
        return claim.equals(claims.get(claim.write.id())) && result.written().contains(claim.write.id());
    }
}

package dev.semel.jdbc.internal.outbox;

import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.dialect.SeqRange;
import dev.semel.jdbc.internal.outbox.OutboxQueue.Candidate;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses the rows of a relay's next batch. Used by one thread.
 *
 * <p>There is no cursor: a read leaves out only rows that this relay has taken, so one that commits late is still found.
 * During a backlog it also leaves out those that were deleted. A database keeps their index entries for a while, and
 * each read would pass more of them than the last.
 */
final class BatchReader {
    private static final int BATCH_BYTES = OutboxFormat.MAX_BYTES;
    private static final int MAX_SKIPPED_RANGES = 64;
    private static final int FIRST_ROWS = 256;
    private static final int MIN_ROWS = 2;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Row(long seq, byte[] body) {}

    /** @param foundRows whether it found rows, even if it had to hold them all */
    record Read(List<Row> rows, boolean foundRows) {}

    private final OutboxQueue queue;
    private List<SeqRange> passed = List.of();
    /** Follows the size of recent messages, because some servers load a body even to tell its size. */
    private int rowsToRead = FIRST_ROWS;

    BatchReader(OutboxQueue queue) {
        this.queue = queue;
    }

    /**
     * Returns the oldest rows that may be sent, up to 2,000 of them and 8 MiB.
     *
     * @param taken the rows that are in flight or being deleted. If one of them is not sent after all, call {@link
     *     #startOver}.
     */
    Read next(Connection connection, List<Long> taken) throws SQLException {
        List<SeqRange> takenRanges = SeqRange.of(taken);
        List<SeqRange> known = SeqRange.union(passed, takenRanges);
        List<SeqRange> skipped =
                List.copyOf(known.subList(Math.max(0, known.size() - MAX_SKIPPED_RANGES), known.size()));
        Set<Long> takenButRead = new HashSet<>();
        takenRanges.stream()
                .filter(range -> range.last() < skipped.get(0).first())
                .flatMapToLong(SeqRange::seqs)
                .forEach(takenButRead::add);
        long newestRead = takenButRead.stream().max(Long::compare).orElse(0L);
        // The bodies that come with the read take two batches at most, even if the taken rows have just been deleted
        // and new ones fill the whole limit.
        int limit = rowsToRead + takenButRead.size();
        var oldest = new OutboxSql.Oldest(skipped, limit, newestRead, 2 * BATCH_BYTES / limit);
        List<Candidate> found = queue.oldest(connection, oldest).stream()
                .filter(row -> !takenButRead.contains(row.seq()))
                .limit(rowsToRead)
                .toList();
        long bytes = found.stream().mapToLong(Candidate::size).sum();
        passed = found.size() == rowsToRead || bytes > BATCH_BYTES ? skipped : List.of();
        if (bytes > 0) {
            long fitting = (long) BATCH_BYTES * found.size() / bytes;
            rowsToRead = (int) Math.max(MIN_ROWS, Math.min(fitting, OutboxQueue.BATCH_ROWS));
        }
        return new Read(withBodies(connection, choose(connection, found)), !found.isEmpty());
    }

    /** Makes the next read consider every row that is not taken. */
    void startOver() {
        passed = List.of();
    }

    /** Returns the rows that fit into a batch, and holds those that must wait for a held row. */
    private List<Candidate> choose(Connection connection, List<Candidate> found) throws SQLException {
        List<Candidate> chosen = new ArrayList<>();
        List<Long> behind = new ArrayList<>();
        long bytes = 0;
        for (Candidate row : found) {
            if (row.behindHeld()) {
                behind.add(row.seq());
                continue;
            }
            bytes += row.size();
            if (bytes > BATCH_BYTES && !chosen.isEmpty()) {
                break;
            }
            chosen.add(row);
        }
        queue.hold(connection, behind);
        return chosen;
    }

    private List<Row> withBodies(Connection connection, List<Candidate> chosen) throws SQLException {
        Map<Long, byte[]> bodies = queue.bodies(
                connection,
                chosen.stream()
                        .filter(row -> row.body() == null)
                        .map(Candidate::seq)
                        .toList());
        List<Row> rows = new ArrayList<>();
        for (Candidate row : chosen) {
            byte[] body = row.body() == null ? bodies.get(row.seq()) : row.body();
            // A row that has gone meanwhile was sent by another relay, or dropped.
            if (body != null) {
                rows.add(new Row(row.seq(), body));
            }
        }
        return rows;
    }
}

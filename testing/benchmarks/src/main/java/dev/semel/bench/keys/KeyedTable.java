package dev.semel.bench.keys;

import dev.semel.bench.Samples;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A table with one kind of primary key, and how long each insert into it took. */
final class KeyedTable {

    static final int ROWS_PER_COMMIT = 500;
    static final int PAYLOAD_BYTES = 64;

    private static final String PAYLOAD = "x".repeat(PAYLOAD_BYTES);

    private final Connection connection;
    private final String label;
    private final Supplier<Object> keys;
    private final List<long[]> nanosByRound = new ArrayList<>();

    KeyedTable(Connection connection, String label, String keyType, Supplier<Object> keys) throws SQLException {
        this.connection = connection;
        this.label = label;
        this.keys = keys;
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE " + name() + " (id " + keyType + " PRIMARY KEY, payload VARCHAR("
                    + PAYLOAD_BYTES + ") NOT NULL)");
        }
    }

    String label() {
        return label;
    }

    String name() {
        return label.toLowerCase(Locale.ROOT);
    }

    /** Making the keys is not timed. */
    void insertRound(int commits) throws SQLException {
        String values = String.join(",", Collections.nCopies(ROWS_PER_COMMIT, "(?,?)"));
        long[] nanos = new long[commits];
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO " + name() + " VALUES " + values)) {
            for (int commit = 0; commit < commits; commit++) {
                for (int row = 0; row < ROWS_PER_COMMIT; row++) {
                    insert.setObject(2 * row + 1, keys.get());
                    insert.setString(2 * row + 2, PAYLOAD);
                }
                long start = System.nanoTime();
                insert.executeUpdate();
                nanos[commit] = System.nanoTime() - start;
            }
        }
        nanosByRound.add(nanos);
    }

    Samples rowsPerSecond() {
        return new Samples(lastQuarter().stream()
                .mapToDouble(nanos -> 1e9
                        * nanos.length
                        * ROWS_PER_COMMIT
                        / (double) LongStream.of(nanos).sum()));
    }

    Samples millisPerCommit() {
        return new Samples(lastQuarter().stream().flatMapToLong(LongStream::of).mapToDouble(nanos -> nanos / 1e6));
    }

    /** The earlier rounds warm up and fill the table. */
    private List<long[]> lastQuarter() {
        return nanosByRound.subList(nanosByRound.size() * 3 / 4, nanosByRound.size());
    }
}

package dev.semel.jdbc.internal.sql;

import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Maps records to and from rows of the {@code records} table. */
public final class RecordRows {
    /** The columns that a listing selects from a table called {@code r}. */
    public static final String SUMMARY_COLUMNS =
            "r.id, r.stamp, r.completed, r.created_at, r.deadline, {now}, r.header";

    /** The same as {@link #COLUMNS}, but a payload longer than the one parameter is null. */
    static final String LIMITED_COLUMNS =
            SUMMARY_COLUMNS + ", CASE WHEN octet_length(r.payload) <= ? THEN r.payload END";

    /** The columns that a read selects from a table called {@code r}. */
    static final String COLUMNS = SUMMARY_COLUMNS + ", r.payload";

    /** Inserts a record. Its values are those of {@link #insertion}. */
    public static final String INSERT = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            VALUES (?, ?, ?, {now}, {now} + ?, ?, ?)
            """;

    /** What an overwrite sets. The last two parameters say whether to keep the payload, and give the new one. */
    public static final String ASSIGNMENTS = """
            SET stamp = ?, completed = ?, deadline = coalesce({now} + ?, deadline), header = ?,
                payload = CASE WHEN ? THEN payload ELSE ? END
            """;

    /** Overwrites an unfinished record if it still has a stamp. Its values are those of {@link #replacement}. */
    public static final String REPLACE =
            "UPDATE {p}records " + ASSIGNMENTS + "WHERE id = ? AND stamp = ? AND NOT completed";

    public static final String REMOVE = "DELETE FROM {p}records WHERE id = ? AND stamp = ? AND NOT completed";
    public static final String READ = "SELECT {record} FROM {p}records r WHERE id = ?";

    private static final byte[] NONE = {};

    private RecordRows() {}

    /** Reads a row of {@link #COLUMNS}. The record may have {@linkplain #expired expired}. */
    public static StoredRecord record(ResultSet row) throws SQLException {
        return read(row, true);
    }

    /** Reads a row of {@link #SUMMARY_COLUMNS}, as a record with an empty payload. */
    public static StoredRecord summary(ResultSet row) throws SQLException {
        return read(row, false);
    }

    public static boolean expired(StoredRecord record) {
        return record.completed() && record.deadline() <= record.readAt();
    }

    /** Returns the write's term in milliseconds, or null if it keeps the deadline. */
    public static @Nullable Long term(Write write) {
        Duration term = write.term();
        return term == null ? null : term.toMillis();
    }

    /** Returns the values for {@link #INSERT}. */
    public static @Nullable Object[] insertion(Write write) {
        return new @Nullable Object[] {
            write.id().bytes(), write.stamp(), write.completed(), term(write), write.header(), write.requirePayload()
        };
    }

    /** Returns the values for {@link #REPLACE}. */
    public static @Nullable Object[] replacement(long stamp, Write write) {
        return new Object[] {
            write.stamp(),
            write.completed(),
            term(write),
            write.header(),
            write.payload() == null,
            payloadOrNone(write),
            write.id().bytes(),
            stamp
        };
    }

    /** Returns the payload, or no bytes if the write keeps it. Some databases cannot tell a null from no bytes. */
    public static byte[] payloadOrNone(Write write) {
        return Objects.requireNonNullElse(write.payload(), NONE);
    }

    private static StoredRecord read(ResultSet row, boolean withPayload) throws SQLException {
        return new StoredRecord(
                RecordId.of(row.getBytes(1)),
                row.getLong(2),
                row.getBoolean(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                bytes(row, 7),
                withPayload ? bytes(row, 8) : NONE);
    }

    /** Reads a blob. Some drivers read an empty one as null. */
    public static byte[] bytes(ResultSet row, int column) throws SQLException {
        byte[] bytes = row.getBytes(column);
        return bytes == null ? NONE : bytes;
    }
}

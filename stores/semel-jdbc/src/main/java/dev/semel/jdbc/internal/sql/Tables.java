package dev.semel.jdbc.internal.sql;

import dev.semel.internal.Sha256;
import dev.semel.jdbc.Dialect;
import dev.semel.store.RecordId;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.regex.Pattern;

/** One store's tables: how SQL names them, and which lock guards the creation of each record. */
public record Tables(Dialect dialect, String prefix) {
    public static final String DEFAULT_PREFIX = "semel_";

    /** The rows of the {@code slots} table, which only MySQL and MariaDB have. */
    public static final int SLOTS = 1 << 16;

    // Lower case, because databases fold unquoted names in different directions.
    private static final Pattern PREFIX = Pattern.compile("[a-z][a-z0-9_]{0,39}");

    public Tables {
        checkPrefix(prefix);
    }

    public static String checkPrefix(String prefix) {
        if (!PREFIX.matcher(prefix).matches()) {
            throw new IllegalArgumentException("A table prefix is 1 to 40 lower-case ASCII letters, digits and"
                    + " underscores, and starts with a letter, like \"" + DEFAULT_PREFIX + "\"");
        }
        return prefix;
    }

    /**
     * Fills in a statement. {@code {p}} is the prefix, as in {@code {p}records}; {@code {now}} is the server's time in
     * milliseconds; and {@code {record}} is the columns that {@link RecordRows#record} reads, from a table called {@code r}.
     * {@code {body}} is the outbox's column, whose name MariaDB's Oracle mode reserves.
     */
    public String sql(String template) {
        return template.replace("{record}", RecordRows.COLUMNS)
                .replace("{record, within a size}", RecordRows.LIMITED_COLUMNS)
                .replace("{now}", dialect.now())
                .replace("{body}", dialect == Dialect.MYSQL || dialect == Dialect.MARIADB ? "`body`" : "body")
                .replace("{p}", prefix)
                .strip();
    }

    /**
     * The key of the PostgreSQL advisory lock that whoever inserts this record holds until it commits. Others try the
     * lock first, and so never wait for an uncommitted row. Nodes of different versions must agree on it.
     */
    public long lockKey(RecordId id) {
        MessageDigest sha256 = Sha256.newDigest();
        sha256.update(prefix.getBytes(StandardCharsets.US_ASCII));
        return ByteBuffer.wrap(sha256.digest(id.bytes())).getLong();
    }

    /** The row of the {@code slots} table that does for MySQL and MariaDB what {@link #lockKey} does for PostgreSQL. */
    public int slot(RecordId id) {
        return Math.floorMod(lockKey(id), SLOTS);
    }
}

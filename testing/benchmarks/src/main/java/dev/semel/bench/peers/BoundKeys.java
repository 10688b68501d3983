package dev.semel.bench.peers;

import dev.semel.bench.SqlServer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.integration.jdbc.metadata.JdbcMetadataStore;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/**
 * The least that an application must add to Spring Integration's store to bind a key to its request and replay a result:
 * a SHA-256 of the request's bytes as they are, and the result's JSON, unchecked.
 */
public final class BoundKeys {
    private static final String PREFIX = "INT_";

    /** The rows that hold a result. */
    public static final String COMPLETED = PREFIX + "METADATA_STORE WHERE octet_length(metadata_value) > 64";

    private final JdbcMetadataStore store;
    private final JsonMapper json;

    public BoundKeys(JdbcTemplate jdbc, JsonMapper json) {
        this.json = json;
        store = new JdbcMetadataStore(jdbc);
        store.setTablePrefix(PREFIX);
        store.afterPropertiesSet();
    }

    /** Creates the table on PostgreSQL, empty, with room for a value of any length, and compressed as Semel's is. */
    public static void createTable(SqlServer server) throws SQLException {
        String table =
                SpringIntegration.on(server, server.pool(1), PREFIX, 0, "").table();
        server.execute("ALTER TABLE " + table + " ALTER COLUMN metadata_value TYPE text");
        server.execute("ALTER TABLE " + table + " ALTER COLUMN metadata_value SET COMPRESSION lz4");
    }

    /** Runs the work once for a key, and returns its result. */
    public <T> T run(String key, byte[] request, Class<T> type, Supplier<T> work) {
        return run(key, request, work, stored -> json.readValue(stored, type), (result, text) -> result);
    }

    /** Does the same, and returns the result's JSON, so that a response needs no second encoding. */
    public String runToJson(String key, byte[] request, Supplier<?> work) {
        return run(key, request, work, stored -> stored, (result, text) -> text);
    }

    private <T, R> R run(
            String key, byte[] request, Supplier<T> work, Function<String, R> replay, BiFunction<T, String, R> first) {
        String digest = digestOf(request);
        String stored = store.putIfAbsent(key, digest);
        if (stored == null) {
            T result = work.get();
            String text = json.writeValueAsString(result);
            store.replace(key, digest, digest + text);
            return first.apply(result, text);
        }
        if (!stored.startsWith(digest) || stored.equals(digest)) {
            throw new IllegalStateException("The key is in use");
        }
        return replay.apply(stored.substring(digest.length()));
    }

    private static String digestOf(byte[] request) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(request));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}

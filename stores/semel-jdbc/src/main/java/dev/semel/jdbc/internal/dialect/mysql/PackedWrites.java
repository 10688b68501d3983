package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.store.Write;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Any number of writes as four parameters, so that one prepared statement serves every batch. The ids, the headers and
 * the payloads are each joined into one byte string. A JSON array has each write's numbers, and where its bytes are.
 */
final class PackedWrites {
    /** {@code extra} is the statement's own. A negative payload length keeps the payload. */
    private static final List<String> COLUMNS = List.of(
            "extra",
            "stamp",
            "completed",
            "has_term",
            "term",
            "id_at",
            "id_length",
            "header_at",
            "header_length",
            "payload_at",
            "payload_length");

    /** A derived table of {@link #numbers}. Its LIMIT keeps it apart from the locking clause of the outer query. */
    static final String TABLE = IntStream.range(0, COLUMNS.size())
            .mapToObj(i -> COLUMNS.get(i) + " BIGINT PATH '$[" + i + "]'")
            .collect(Collectors.joining(", ", "(SELECT * FROM JSON_TABLE(?, '$[*]' COLUMNS (", ")) j LIMIT 1000)"));

    private final StringBuilder numbers = new StringBuilder();
    private final ByteArrayOutputStream ids = new ByteArrayOutputStream();
    private final ByteArrayOutputStream headers = new ByteArrayOutputStream();
    private final ByteArrayOutputStream payloads = new ByteArrayOutputStream();

    /** Returns the expression for the id, header or payload of a row {@code w}. Its parameter is the joined bytes. */
    static String bytesOf(String column) {
        return "SUBSTRING(CAST(? AS BINARY), w.%1$s_at, w.%1$s_length)".formatted(column);
    }

    void add(Write write, long extra) {
        Long term = RecordRows.term(write);
        numbers.append(numbers.isEmpty() ? "[" : ",[")
                .append(extra)
                .append(',')
                .append(write.stamp())
                .append(write.completed() ? ",1" : ",0")
                .append(term == null ? ",0," : ",1,")
                .append(term == null ? 0 : term);
        add(ids, write.id().bytes());
        add(headers, write.header());
        add(payloads, write.payload());
        numbers.append(']');
    }

    private void add(ByteArrayOutputStream joined, byte @Nullable [] bytes) {
        numbers.append(',').append(joined.size() + 1).append(',').append(bytes == null ? -1 : bytes.length);
        if (bytes != null) {
            joined.writeBytes(bytes);
        }
    }

    String numbers() {
        return "[" + numbers + "]";
    }

    byte[] ids() {
        return ids.toByteArray();
    }

    byte[] headers() {
        return headers.toByteArray();
    }

    byte[] payloads() {
        return payloads.toByteArray();
    }
}

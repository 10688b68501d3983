package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.sql.SqlFailure;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;

/** The names of leases and counters, as they are stored. */
final class StoredNames {
    private static final int MAX_BYTES = 255;

    private StoredNames() {}

    /** Refuses a name that a database might truncate, or that has the same UTF-8 bytes as another name. */
    static byte[] encode(String name) throws SQLException {
        byte[] bytes = name.getBytes(StandardCharsets.UTF_8);
        if (bytes.length == 0 || bytes.length > MAX_BYTES) {
            throw SqlFailure.REFUSED.exception("a name has 1 to " + MAX_BYTES + " bytes of UTF-8, not " + bytes.length);
        }
        if (!name.equals(new String(bytes, StandardCharsets.UTF_8))) {
            throw SqlFailure.REFUSED.exception("a name must be valid Unicode, and this one has half a surrogate pair");
        }
        return bytes;
    }

    static boolean isValid(String name) {
        try {
            encode(name);
            return true;
        } catch (SQLException refused) {
            return false;
        }
    }

    static String decode(byte[] name) {
        return new String(name, StandardCharsets.UTF_8);
    }
}

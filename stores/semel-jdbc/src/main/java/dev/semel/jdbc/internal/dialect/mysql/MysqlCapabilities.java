package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What can be sent to a MySQL or MariaDB server in one round trip, through the application's driver.
 *
 * @param joinsStatements whether statements can travel together, as a compound one or by {@code allowMultiQueries}
 * @param isolationVariable what the server calls the session's isolation level
 * @param writesHex whether the driver writes bytes as two hexadecimal digits each
 */
public record MysqlCapabilities(
        boolean mariadb, boolean joinsStatements, String isolationVariable, long maxPacket, boolean writesHex) {
    /** More than the digits of any number, or the quotes and prefix around any bytes. */
    private static final int VALUE_OVERHEAD = 24;

    public static MysqlCapabilities probe(Connection connection, boolean mariadb) throws SQLException {
        return new MysqlCapabilities(
                mariadb,
                mariadb || accepts(connection, "DO 1; DO 2"),
                !mariadb || accepts(connection, "DO @@transaction_isolation")
                        ? "transaction_isolation"
                        : "tx_isolation",
                Sql.one(connection, "SELECT @@max_allowed_packet", row -> row.getLong(1)),
                !connection.getMetaData().getDriverName().contains("MariaDB"));
    }

    private static boolean accepts(Connection connection, String sql) throws SQLException {
        try {
            Sql.execute(connection, sql);
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() == 1064 || e.getErrorCode() == 1193) { // syntax error, unknown variable
                return false;
            }
            throw e;
        }
    }

    /**
     * Refuses a statement that is too large. The server would close the connection, and the outcome would be unknown.
     */
    void checkFits(String sql, List<@Nullable Object> values) throws SQLException {
        long size = sql.length();
        for (Object value : values) {
            size += VALUE_OVERHEAD + (value instanceof byte[] bytes ? sizeOf(bytes) : 0);
            size += value instanceof String text ? text.length() : 0;
        }
        if (size > maxPacket) {
            throw SqlFailure.NO_ROOM.exception("the write takes " + size + " bytes to send, and max_allowed_packet is "
                    + maxPacket + ". Raise that on the server, then restart this application");
        }
    }

    private long sizeOf(byte[] bytes) {
        if (writesHex) {
            return 2L * bytes.length;
        }
        long size = bytes.length;
        for (byte b : bytes) {
            size += b == 0 || b == '\'' || b == '"' || b == '\\' ? 1 : 0;
        }
        return size;
    }
}

package dev.semel.jdbc;

import dev.semel.jdbc.internal.dialect.UnsupportedProducts;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;

/** The databases that Semel speaks to. Later versions may add more. */
public enum Dialect {
    /** SQLite 3.24 or later. */
    SQLITE("SQLite", 3, 24),
    /** PostgreSQL 13 or later. */
    POSTGRESQL("PostgreSQL", 13, 0),
    /** MySQL 8.0 or later. */
    MYSQL("MySQL", 8, 0),
    /** MariaDB 10.6 or later. */
    MARIADB("MariaDB", 10, 6),
    /** H2 2.2 or later. It can lose commits when its JVM dies, so keep it for tests. */
    H2("H2", 2, 2);

    private final String product;
    private final int oldestMajor;
    private final int oldestMinor;

    Dialect(String product, int oldestMajor, int oldestMinor) {
        this.product = product;
        this.oldestMajor = oldestMajor;
        this.oldestMinor = oldestMinor;
    }

    /**
     * The dialect of the server behind a connection, whichever of MySQL's and MariaDB's drivers reaches it.
     *
     * @throws SQLFeatureNotSupportedException if it is another database, or too old a version
     */
    public static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        return of(server.getDatabaseProductName(), server.getDatabaseProductVersion());
    }

    static Dialect of(String product, String version) throws SQLFeatureNotSupportedException {
        UnsupportedProducts.refuse(version);
        // MySQL's driver calls every server MySQL, and shows the "5.5.5-" that MariaDB 10 puts before its version.
        if (version.contains(MARIADB.product)) {
            return MARIADB.require(version.replaceFirst("^5\\.5\\.5-", ""));
        }
        for (Dialect dialect : values()) {
            if (dialect.product.equals(product)) {
                return dialect.require(version);
            }
        }
        throw unsupported(product);
    }

    public static SQLFeatureNotSupportedException unsupported(String product) {
        return new SQLFeatureNotSupportedException(
                "this database is " + product + ", which Semel does not support. Keep its records in SQLite,"
                        + " PostgreSQL, MySQL, MariaDB or Redis, or for tests in H2");
    }

    /** Whether the database usually runs inside the application's process. */
    public boolean isEmbedded() {
        return this == SQLITE || this == H2;
    }

    private Dialect require(String version) throws SQLFeatureNotSupportedException {
        String[] numbers = version.split("\\D+", -1);
        int major = number(numbers, 0);
        if (major < oldestMajor || (major == oldestMajor && number(numbers, 1) < oldestMinor)) {
            throw new SQLFeatureNotSupportedException("Semel needs " + product + " " + oldestMajor + "." + oldestMinor
                    + " or later, but this is " + version);
        }
        return this;
    }

    private static int number(String[] numbers, int index) {
        return index < numbers.length && !numbers[index].isEmpty() ? Integer.parseInt(numbers[index]) : 0;
    }

    /** SQL for the server's time in milliseconds since 1970, whatever the session's time zone. */
    public String now() {
        return switch (this) {
            case SQLITE -> "CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)";
            case POSTGRESQL -> "floor(date_part('epoch', statement_timestamp()) * 1000)::bigint";
            case MYSQL, MARIADB -> "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)";
            // In most of H2's modes this stands still from a transaction's first use of it to the transaction's end.
            case H2 -> "CAST(FLOOR(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000) AS BIGINT)";
        };
    }
}

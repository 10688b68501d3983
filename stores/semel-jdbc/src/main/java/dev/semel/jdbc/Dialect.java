package dev.semel.jdbc;

import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.dialect.h2.H2Dialect;
import dev.semel.jdbc.internal.dialect.mysql.MariadbDialect;
import dev.semel.jdbc.internal.dialect.mysql.MysqlDialect;
import dev.semel.jdbc.internal.dialect.postgresql.PostgresDialect;
import dev.semel.jdbc.internal.dialect.sqlite.SqliteDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;

/** The databases that Semel supports. Later versions may add more. */
public enum Dialect {
    /** SQLite 3.24 or later. */
    SQLITE(new SqliteDialect()),
    /** PostgreSQL 13 or later. */
    POSTGRESQL(new PostgresDialect()),
    /** MySQL 8.0 or later. */
    MYSQL(new MysqlDialect()),
    /** MariaDB 10.6 or later. */
    MARIADB(new MariadbDialect()),
    /** H2 2.2 or later. It can lose commits when its JVM dies, so keep it for tests. */
    H2(new H2Dialect());

    Dialect(SqlDialect dialect) {
        DialectRegistry.register(this, dialect);
    }

    /**
     * Returns the dialect of the server behind a connection. It tells MySQL from MariaDB with either driver.
     *
     * @throws SQLFeatureNotSupportedException if it is another database, or too old a version
     */
    public static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        return DialectRegistry.detect(server.getDatabaseProductName(), server.getDatabaseProductVersion());
    }
}

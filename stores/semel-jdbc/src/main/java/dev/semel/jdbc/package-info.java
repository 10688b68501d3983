/** Keeps Semel's records in SQLite, PostgreSQL, MySQL, MariaDB or H2. Start at {@link dev.semel.jdbc.JdbcStore}. */
@NullMarked
package dev.semel.jdbc;

import org.jspecify.annotations.NullMarked;

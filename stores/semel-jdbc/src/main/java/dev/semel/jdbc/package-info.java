/** Keeps Semel's records in a SQL database. Start at {@link dev.semel.jdbc.JdbcStore}. */
@NullMarked
package dev.semel.jdbc;

import org.jspecify.annotations.NullMarked;

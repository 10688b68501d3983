/** SQLite. */
@NullMarked
package dev.semel.jdbc.internal.dialect.sqlite;

import org.jspecify.annotations.NullMarked;

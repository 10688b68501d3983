/** PostgreSQL. */
@NullMarked
package dev.semel.jdbc.internal.dialect.postgresql;

import org.jspecify.annotations.NullMarked;

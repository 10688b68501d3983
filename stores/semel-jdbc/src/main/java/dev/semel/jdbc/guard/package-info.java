/** Writes that are safe to repeat because the business table is its own record. Start at {@link GuardedTable}. */
@NullMarked
package dev.semel.jdbc.guard;

import org.jspecify.annotations.NullMarked;

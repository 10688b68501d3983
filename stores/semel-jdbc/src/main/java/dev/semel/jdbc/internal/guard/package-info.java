/** The statements of guarded writes, in standard SQL. */
@NullMarked
package dev.semel.jdbc.internal.guard;

import org.jspecify.annotations.NullMarked;

/** The checks that a database keeps the writes that it has acknowledged. */
@NullMarked
package dev.semel.jdbc.internal.durability;

import org.jspecify.annotations.NullMarked;

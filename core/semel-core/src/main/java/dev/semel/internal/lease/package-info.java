/** Wins a record, renews it and writes to it, through lost, repeated and late messages. */
@NullMarked
package dev.semel.internal.lease;

import org.jspecify.annotations.NullMarked;

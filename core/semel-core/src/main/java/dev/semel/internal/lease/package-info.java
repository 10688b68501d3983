/** Wins, renews and writes records, through lost, repeated and late messages. Also holds named locks. */
@NullMarked
package dev.semel.internal.lease;

import org.jspecify.annotations.NullMarked;

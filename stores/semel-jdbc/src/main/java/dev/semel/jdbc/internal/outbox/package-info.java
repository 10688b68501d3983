/** Writes messages to the outbox table, and relays them from there to a broker. */
@NullMarked
package dev.semel.jdbc.internal.outbox;

import org.jspecify.annotations.NullMarked;

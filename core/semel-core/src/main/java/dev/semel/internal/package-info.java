/** The state machine, the stored formats and the writes that keep a record held. Not for use outside Semel. */
@NullMarked
package dev.semel.internal;

import org.jspecify.annotations.NullMarked;

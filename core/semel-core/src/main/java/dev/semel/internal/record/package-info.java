/** What a record holds, its stored form, and the state machine. Nothing here does I/O. */
@NullMarked
package dev.semel.internal.record;

import org.jspecify.annotations.NullMarked;

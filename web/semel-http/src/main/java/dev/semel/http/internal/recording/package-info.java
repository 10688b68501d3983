/** Decides what a response means for its record, stores it, and replays it. */
@NullMarked
package dev.semel.http.internal.recording;

import org.jspecify.annotations.NullMarked;

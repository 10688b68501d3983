/** Runs the handler of a protected request, and records or replays its response. */
@NullMarked
package dev.semel.servlet.internal.exchange;

import org.jspecify.annotations.NullMarked;

/** The clock and the threads, requests to the store, and events for listeners. */
@NullMarked
package dev.semel.internal.runtime;

import org.jspecify.annotations.NullMarked;

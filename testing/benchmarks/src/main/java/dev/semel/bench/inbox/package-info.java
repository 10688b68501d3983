/** The {@code inbox} benchmark. */
@NullMarked
package dev.semel.bench.inbox;

import org.jspecify.annotations.NullMarked;

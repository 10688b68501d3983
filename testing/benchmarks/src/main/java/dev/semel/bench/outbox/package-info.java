/** The {@code outbox} benchmark. */
@NullMarked
package dev.semel.bench.outbox;

import org.jspecify.annotations.NullMarked;

/** The {@code durable} benchmark. */
@NullMarked
package dev.semel.bench.durable;

import org.jspecify.annotations.NullMarked;

/** The {@code redis} benchmark. */
@NullMarked
package dev.semel.bench.redis;

import org.jspecify.annotations.NullMarked;

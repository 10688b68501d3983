/** The {@code scale} benchmark. */
@NullMarked
package dev.semel.bench.scale;

import org.jspecify.annotations.NullMarked;

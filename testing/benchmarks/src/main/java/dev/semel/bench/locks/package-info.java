/** The {@code locks} benchmark. */
@NullMarked
package dev.semel.bench.locks;

import org.jspecify.annotations.NullMarked;

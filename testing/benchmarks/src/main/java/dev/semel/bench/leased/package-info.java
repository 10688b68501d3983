/** The {@code leased} benchmark. */
@NullMarked
package dev.semel.bench.leased;

import org.jspecify.annotations.NullMarked;

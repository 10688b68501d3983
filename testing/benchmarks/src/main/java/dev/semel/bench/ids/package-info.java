/** The {@code ids} benchmark. */
@NullMarked
package dev.semel.bench.ids;

import org.jspecify.annotations.NullMarked;

/** The {@code listener} benchmark. */
@NullMarked
package dev.semel.bench.listener;

import org.jspecify.annotations.NullMarked;

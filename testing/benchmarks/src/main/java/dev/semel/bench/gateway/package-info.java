/** The {@code gateway} benchmark. */
@NullMarked
package dev.semel.bench.gateway;

import org.jspecify.annotations.NullMarked;

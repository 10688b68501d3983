/** Semel's meters, for any Micrometer registry. Start at {@link dev.semel.micrometer.SemelMeters}. */
@NullMarked
package dev.semel.micrometer;

import org.jspecify.annotations.NullMarked;

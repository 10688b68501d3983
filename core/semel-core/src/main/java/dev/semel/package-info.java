/** Makes a retried operation take effect once. Start at {@link dev.semel.Semel}. */
@NullMarked
package dev.semel;

import org.jspecify.annotations.NullMarked;

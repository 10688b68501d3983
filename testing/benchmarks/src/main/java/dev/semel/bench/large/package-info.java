/** The annotation with a large argument and a large result. */
@NullMarked
package dev.semel.bench.large;

import org.jspecify.annotations.NullMarked;

/** The runner behind {@code scripts/bench}. Each benchmark has a package of its own below this one. */
@NullMarked
package dev.semel.bench;

import org.jspecify.annotations.NullMarked;

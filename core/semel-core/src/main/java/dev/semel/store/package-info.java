/** The interface that every store implements, and the memory store. Applications only hand a store to Semel. */
@NullMarked
package dev.semel.store;

import org.jspecify.annotations.NullMarked;

/** Opens a store, and implements the operations that are the same on every database. */
@NullMarked
package dev.semel.jdbc.internal.store;

import org.jspecify.annotations.NullMarked;

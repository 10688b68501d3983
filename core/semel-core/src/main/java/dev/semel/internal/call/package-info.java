/** Defined operations, and calls that are bound to their records. */
@NullMarked
package dev.semel.internal.call;

import org.jspecify.annotations.NullMarked;

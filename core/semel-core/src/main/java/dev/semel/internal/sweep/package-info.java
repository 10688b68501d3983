/** The background tasks of a Semel. */
@NullMarked
package dev.semel.internal.sweep;

import org.jspecify.annotations.NullMarked;

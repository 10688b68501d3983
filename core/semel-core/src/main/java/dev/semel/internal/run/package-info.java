/** Runs the work of a call under the leased guarantee. */
@NullMarked
package dev.semel.internal.run;

import org.jspecify.annotations.NullMarked;

/** Runs work that is made of steps. */
@NullMarked
package dev.semel.internal.step;

import org.jspecify.annotations.NullMarked;

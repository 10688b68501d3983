/** The parts of the memory store. */
@NullMarked
package dev.semel.internal.memory;

import org.jspecify.annotations.NullMarked;

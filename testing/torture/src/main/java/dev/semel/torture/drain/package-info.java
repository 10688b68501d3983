/** A run apart from the scenarios: two small nodes work off a large backlog of submitted operations. */
@NullMarked
package dev.semel.torture.drain;

import org.jspecify.annotations.NullMarked;

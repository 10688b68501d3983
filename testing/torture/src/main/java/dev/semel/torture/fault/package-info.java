/** The processes, servers and links into which faults are injected, and the schedule that does it. */
@NullMarked
package dev.semel.torture.fault;

import org.jspecify.annotations.NullMarked;

/** Reads the command line and the environment, runs a command, and turns its outcome into an exit code. */
@NullMarked
package dev.semel.cli;

import org.jspecify.annotations.NullMarked;

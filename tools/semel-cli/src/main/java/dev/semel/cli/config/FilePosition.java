package dev.semel.cli.config;

import dev.semel.cli.shell.UsageException;

/** A line of a file, counted from 1. */
record FilePosition(String file, int line) {
    /** The position of what was given as a flag or a variable. */
    static final FilePosition NONE = new FilePosition("", 0);

    UsageException error(String message) {
        return new UsageException(equals(NONE) ? message : file + ", line " + line + ": " + message);
    }
}

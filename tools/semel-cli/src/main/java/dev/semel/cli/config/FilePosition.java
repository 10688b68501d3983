package dev.semel.cli.config;

import dev.semel.cli.shell.Misuse;

/** A line of a file, counted from 1. */
record FilePosition(String file, int line) {
    Misuse refusal(String why) {
        return new Misuse(file + ", line " + line + ": " + why);
    }
}

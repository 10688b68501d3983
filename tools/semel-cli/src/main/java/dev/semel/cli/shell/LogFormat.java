package dev.semel.cli.shell;

/** How the lines on standard error are written. */
public enum LogFormat {
    /** For people. */
    TEXT,
    /** One object per line, with {@code time}, {@code level}, {@code logger} and {@code message}. */
    JSON
}

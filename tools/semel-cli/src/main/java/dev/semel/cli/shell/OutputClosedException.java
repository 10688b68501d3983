package dev.semel.cli.shell;

/** Whoever read standard output has had enough, as {@code head} does. The command ends quietly. */
public final class OutputClosedException extends RuntimeException {
    OutputClosedException() {}
}

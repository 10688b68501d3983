package dev.semel.cli.shell;

/** The reader of standard output, such as {@code head}, has closed the pipe. The command ends quietly. */
public final class OutputClosedException extends RuntimeException {
    OutputClosedException() {}
}

package dev.semel.cli.shell;

/** A command could not do its job. The message is shown, and the exit code is 1. */
public final class CommandFailedException extends RuntimeException {
    /** The message says what happened and what to do. */
    public CommandFailedException(String message) {
        super(message);
    }
}

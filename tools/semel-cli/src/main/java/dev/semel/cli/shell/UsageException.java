package dev.semel.cli.shell;

import java.util.function.Supplier;

/** A command was used wrongly. The message is shown, and the exit code is 2. */
public final class UsageException extends RuntimeException {
    /** The message must name the wrong flags, so that the variables that set them can be named too. */
    public UsageException(String message) {
        super(message);
    }

    /** Runs code that uses a flag's value, and reports its {@link IllegalArgumentException} as an error in that flag. */
    public static <T> T forFlag(String flag, Supplier<T> use) {
        try {
            return use.get();
        } catch (IllegalArgumentException e) {
            throw new UsageException(flag + ": " + e.getMessage());
        }
    }
}

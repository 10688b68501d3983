package dev.semel.cli.shell;

import java.util.function.Supplier;

/** A command was used wrongly. The message is shown, and the exit code is 2. */
public final class Misuse extends RuntimeException {
    /** The message must name the wrong flags, so that the variables that set them can be named too. */
    public Misuse(String message) {
        super(message);
    }

    /** Runs code that uses a flag's value, and reports its {@link IllegalArgumentException} as an error in that flag. */
    public static <T> T blaming(String flag, Supplier<T> use) {
        try {
            return use.get();
        } catch (IllegalArgumentException e) {
            throw new Misuse(flag + ": " + e.getMessage());
        }
    }
}

package dev.semel.cli.shell;

import java.util.function.Supplier;

/** A command was used wrongly. The message is shown, and the exit code is 2. */
public final class Misuse extends RuntimeException {
    /** The message names the flags at fault, so that the variables behind them can be named too. */
    public Misuse(String message) {
        super(message);
    }

    /** Hands a flag's value to a library, and blames the flag if the library refuses it. */
    public static <T> T blaming(String flag, Supplier<T> use) {
        try {
            return use.get();
        } catch (IllegalArgumentException e) {
            throw new Misuse(flag + ": " + e.getMessage());
        }
    }
}

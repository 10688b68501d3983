package dev.semel.internal;

/** Stored bytes are damaged, or come from a later version of Semel. */
public final class FormatException extends RuntimeException {
    FormatException(String message) {
        super(message);
    }

    static FormatException damaged() {
        return new FormatException("The record is damaged, or was not written by Semel");
    }
}

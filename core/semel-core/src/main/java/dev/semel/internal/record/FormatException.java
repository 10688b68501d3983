package dev.semel.internal.record;

/** Stored bytes are damaged, or come from a later version. */
public final class FormatException extends RuntimeException {
    private FormatException(String message) {
        super(message);
    }

    static FormatException damaged() {
        return new FormatException("The record is damaged, or was not written by Semel");
    }

    /** The record was written by a later version, as {@code evidence} shows. */
    public static FormatException newer(String evidence) {
        return new FormatException(
                "The record " + evidence + ", so a later version wrote it. Upgrade Semel on this node");
    }
}

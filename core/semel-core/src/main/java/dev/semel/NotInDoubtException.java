package dev.semel;

/** A resolution was not applied, because the attempt that it names is no longer in doubt. Nothing was changed. */
public final class NotInDoubtException extends RuntimeException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public NotInDoubtException(String message) {
        super(message);
    }
}

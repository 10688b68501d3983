package dev.semel.spring;

/** An {@link Idempotent} method was not run, because its arguments gave no key or one that cannot be stored. */
public final class UnusableKeyException extends IllegalArgumentException {
    private final boolean missing;

    private UnusableKeyException(String message, boolean missing) {
        super(message);
        this.missing = missing;
    }

    /** Creates the exception for a key that is null or blank, or has such a part. */
    public static UnusableKeyException missing(String message) {
        return new UnusableKeyException(message, true);
    }

    /** Creates the exception for a key that is too long or is not well-formed text. */
    public static UnusableKeyException invalid(String message) {
        return new UnusableKeyException(message, false);
    }

    /** Returns true if the key was missing, and false if it was invalid. */
    public boolean isMissing() {
        return missing;
    }
}

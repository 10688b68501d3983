package dev.semel;

/** A resolution was not applied, because the attempt that it names is no longer in doubt. Nothing was changed. */
public final class NotInDoubtException extends RuntimeException {
    public NotInDoubtException(String id, String why) {
        super("Record " + id + " was not resolved: " + why);
    }
}

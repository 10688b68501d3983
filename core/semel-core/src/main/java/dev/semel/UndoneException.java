package dev.semel;

/** An operator had this call's durable work undone, and every undo has run. Use a new key to try again. */
public final class UndoneException extends RefusedException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public UndoneException(String message) {
        super(Reason.UNDONE, message, null);
    }
}

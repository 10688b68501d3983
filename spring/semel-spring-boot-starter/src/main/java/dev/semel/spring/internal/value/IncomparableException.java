package dev.semel.spring.internal.value;

/** A value is not data, or is too deep or too large. The message is a phrase that names it, and never its content. */
public final class IncomparableException extends IllegalArgumentException {
    IncomparableException(String what) {
        super(what);
    }

    IncomparableException(String what, Throwable cause) {
        super(what, cause);
    }

    static IncomparableException of(Class<?> type, String because) {
        return new IncomparableException("a " + type.getTypeName() + ", which cannot be compared" + because);
    }
}

package dev.semel.spring.internal.declaration;

/** An annotated method cannot work as it is declared. The message names the method and says what to change. */
public final class DeclarationException extends IllegalStateException {
    DeclarationException(String message) {
        super(message);
    }
}

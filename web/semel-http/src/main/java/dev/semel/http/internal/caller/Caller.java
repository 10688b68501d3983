package dev.semel.http.internal.caller;

import org.jspecify.annotations.Nullable;

/**
 * What an application knows of a request's sender, apart from the headers.
 *
 * @param name null if the application knows nothing
 * @param declared true if the application said that the name is all there is to know. A principal's name is not: two
 *     tenants may each have an {@code admin}.
 */
public record Caller(@Nullable String name, boolean declared) {
    /** Someone whom the application has not authenticated, or has not said so. */
    public static final Caller UNKNOWN = new Caller(null, false);

    /**
     * The first of the two that is neither null nor blank.
     *
     * @param declared from a {@code CallContext}, or from a function or expression that the user wrote
     * @param principal the name of the authenticated principal
     */
    public static Caller of(@Nullable String declared, @Nullable String principal) {
        if (declared != null && !declared.isBlank()) {
            return new Caller(declared, true);
        }
        return principal == null || principal.isBlank() ? UNKNOWN : new Caller(principal, false);
    }
}

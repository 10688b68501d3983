package dev.semel.http.internal.caller;

import org.jspecify.annotations.Nullable;

/**
 * What the application knows about a request's sender, apart from the headers.
 *
 * @param name null if the application knows nothing
 * @param declared true if the application said that the name alone identifies the caller. A principal's name does not:
 *     two tenants may each have an {@code admin}.
 */
public record Caller(@Nullable String name, boolean declared) {
    /** A caller for whom the application has given no name. */
    public static final Caller UNKNOWN = new Caller(null, false);

    /**
     * Returns the caller with the first of the two names that is neither null nor blank.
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

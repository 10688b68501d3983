package dev.semel.servlet;

import dev.semel.servlet.internal.container.ServletResponses;
import dev.semel.servlet.internal.form.FormContext;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;

/**
 * The hidden one-time token of a browser form. It is signed, bound to the user and the form's action, valid on every
 * node, and costs no storage until it is used.
 *
 * <p>Each visit to a page gives new tokens, and the Back button shows the same ones again. To achieve that, the filter
 * redirects a browser from a page with a token to an address that is unique to the visit. A form that is shown again
 * after {@link ProtectedRequest#nothingHappened()} keeps the token that it was submitted with.
 */
public final class FormToken {
    /** The name of the hidden field. */
    public static final String FIELD = "_semel";

    private FormToken() {}

    /**
     * Returns the hidden {@code <input>} for a form, as HTML that needs no escaping.
     *
     * @param action the form's {@code action} attribute: absolute, with the context path, or relative to the page
     * @throws IllegalStateException if the filter has no form at that path, or did not see this request, or if the
     *     response was committed before the page's first token
     */
    public static String field(HttpServletRequest request, String action) {
        String token = issue(request, action)
                .orElseThrow(() ->
                        new IllegalStateException("No form is protected at " + ServletResponses.escapeToAscii(action)
                                + ". Declare its path as a form of the IdempotencyFilter, and map that filter to /*"));
        return "<input type=\"hidden\" name=\"" + FIELD + "\" value=\"" + token + "\">";
    }

    /**
     * Returns the value of the hidden field, or empty if the filter has no form at that path.
     *
     * @param action as for {@link #field}
     * @throws IllegalStateException if the response was committed before the page's first token
     */
    public static Optional<String> issue(HttpServletRequest request, String action) {
        return FormContext.of(request).flatMap(page -> page.tokenFor(action));
    }
}

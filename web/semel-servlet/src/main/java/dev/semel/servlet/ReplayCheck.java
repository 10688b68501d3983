package dev.semel.servlet;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a retry may have the stored response, for a framework that authorizes requests behind the filter. It
 * must be thread-safe.
 */
public interface ReplayCheck {
    /**
     * Returns a note about a request whose handler has answered, such as the rights that its user had. The note is
     * stored with the response, as a header that is never sent. It must be printable ASCII and hold no secret.
     */
    String note(HttpServletRequest request);

    /**
     * Examines a retry. During this call, {@link ProtectedRequest#isReplay} is true for it.
     *
     * @param note the first request's note, or null if the response came from a resolver, a person or Semel 0.1.0
     * @param chain the rest of the filter chain. A check that calls it must stop the request before its handler
     * @return true to replay and discard whatever was written to {@code response}; false to send what was written
     */
    boolean allows(@Nullable String note, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException;

    /**
     * Returns whether a retry of a request in doubt may go to its handler, because each of that handler's effects has a
     * record of its own. It is asked only on a leased path without a doubt policy. The default is false.
     */
    default boolean mayRunAgain(HttpServletRequest request) throws ServletException {
        return false;
    }
}

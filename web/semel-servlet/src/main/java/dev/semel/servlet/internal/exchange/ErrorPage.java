package dev.semel.servlet.internal.exchange;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Response;
import dev.semel.servlet.internal.buffer.BufferedResponse;
import dev.semel.servlet.internal.container.ContainerQuirks;
import dev.semel.servlet.internal.container.ServletResponses;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;

/**
 * The page that the container renders after a recorded {@code sendError}.
 *
 * <p>A filter cannot know whether such a page will be rendered, and it is rendered after a transaction has ended. So
 * the request's record holds the status, the message and a random ID for the page, and a replay calls {@code sendError}
 * again. The page is a second record with that ID as its key. Its first rendering is stored, and replaces every later
 * one.
 */
public record ErrorPage(Route route, String id, MemoryBudget.Share share) {
    private static final String ATTRIBUTE = ErrorPage.class.getName();

    /** Runs an error dispatch, of a protected request or any other. */
    public static void render(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request.getAttribute(ATTRIBUTE) instanceof ErrorPage page && !response.isCommitted()) {
            request.removeAttribute(ATTRIBUTE);
            page.renderOnce(request, response, chain);
        } else {
            chain.doFilter(request, response);
        }
    }

    void expectOn(ServletRequest request) {
        request.setAttribute(ATTRIBUTE, this);
    }

    private void renderOnce(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        BufferedResponse held =
                new BufferedResponse(request, response, share, route.options().rules());
        try {
            ContainerQuirks.run(chain, request, held, held);
            Optional<StoredResponse> earlier = request.isAsyncStarted() ? Optional.empty() : store(held);
            if (earlier.isPresent()) {
                StoredResponse page = earlier.get();
                held.discardAll();
                ServletResponses.send(
                        new Response(page.status(), new Headers(page.headers()), Body.of(page.body())), response);
            } else {
                held.release();
            }
        } finally {
            held.discard();
            share.release();
        }
    }

    /** Returns the rendering that was stored before this one, if there is one and the store answers. */
    private Optional<StoredResponse> store(BufferedResponse held) {
        StoredResponse page = route.recorder().stored(held.finish(), held.isWhole());
        Outcome<StoredResponse> outcome = route.errorPages().tryRun(Call.of(id).caller("error page"), attempt -> page);
        return outcome instanceof Outcome.Completed<StoredResponse> completed && completed.replayed()
                ? Optional.of(completed.value()).filter(StoredResponse::isReplayable)
                : Optional.empty();
    }
}

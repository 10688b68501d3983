package dev.semel.servlet.internal.exchange;

import dev.semel.Attempt;
import dev.semel.Call;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.HandlerReport;
import dev.semel.http.internal.recording.RefusedHeader;
import dev.semel.http.internal.recording.Replay;
import dev.semel.servlet.ReplayCheck;
import dev.semel.servlet.internal.buffer.BufferedResponse;
import dev.semel.servlet.internal.buffer.RequestBody;
import dev.semel.servlet.internal.container.ContainerQuirks;
import dev.semel.servlet.internal.container.ServletResponses;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A protected request with its buffered body and its buffered response. */
public final class ProtectedExchange implements AutoCloseable {
    /** Holds a {@link ReplayCheck}'s note in a stored response. It is never sent. */
    private static final String NOTE_HEADER = "Semel-Replay-Note";

    private final Route route;
    private final Request head;
    private final RequestBody upload;
    private final BufferedRequest request;
    private final BufferedResponse response;
    private final FilterChain chain;
    private final MemoryBudget.Share uploadShare;
    private final MemoryBudget.Share responseShare;
    private volatile boolean outlivesDispatch;

    /**
     * Reads the request's body. The caller must close the exchange.
     *
     * @throws ProblemException if the body is too large, or there is no room for it
     */
    public ProtectedExchange(
            Route route,
            Request head,
            HttpServletRequest request,
            HttpServletResponse response,
            FilterChain chain,
            MemoryBudget budget)
            throws IOException, ServletException {
        this.route = route;
        this.chain = chain;
        this.uploadShare = budget.forUpload();
        this.responseShare = budget.forResponse();
        try {
            this.upload = RequestBody.read(request, route.admission(), uploadShare);
            this.head = head;
            this.request = new BufferedRequest(request, upload);
            this.response = new BufferedResponse(
                    request, response, responseShare, route.options().rules());
        } catch (Throwable failure) {
            uploadShare.release();
            throw failure;
        }
    }

    public BufferedRequest request() {
        return request;
    }

    BufferedResponse response() {
        return response;
    }

    /** Returns the request as it was received, without its body. */
    Request head() {
        return head;
    }

    Route route() {
        return route;
    }

    /** Lets the handler find its {@code ProtectedRequest}, and returns the report that it fills in. */
    HandlerReport attachContext(Call call, @Nullable Attempt attempt, @Nullable Connection connection) {
        HandlerContext context =
                new HandlerContext(call.key(), route.options(), attempt, connection, new HandlerReport());
        request.setAttribute(HandlerContext.ATTRIBUTE, context);
        return context.report();
    }

    /** Binds the call to this request, ignoring the form fields with these names. */
    public Call bind(IdentifiedCall call, Request head, Set<String> ignoredFields) throws IOException {
        if (ignoredFields.isEmpty()) {
            return route.admission().bind(call, head, upload.content(), uploadShare::growTo, upload::sorted);
        }
        Body compared = upload.without(ignoredFields);
        return route.admission().bind(call, head, compared, uploadShare::growTo, () -> compared);
    }

    /** Runs the rest of the chain. */
    void handle() throws IOException, ServletException {
        ContainerQuirks.run(chain, request, response, response);
    }

    /** Returns the handler's response. A form's 302 becomes a 303, which tells a browser to follow it with GET. */
    Response finish() {
        if (route.isForm() && response.getStatus() == HttpServletResponse.SC_FOUND) {
            response.replaceStatus(HttpServletResponse.SC_SEE_OTHER);
        }
        if (response.getStatus() / 100 == 4) {
            HandlerContext.of(request).ifPresent(context -> context.report().inputRejected());
        }
        Response answer = response.finish();
        ReplayCheck check = route.replayCheck();
        return check == null
                ? answer
                : new Response(
                        answer.status(),
                        answer.headers().without(NOTE_HEADER).with(NOTE_HEADER, check.note(request)),
                        answer.body());
    }

    /** Sends the handler's own response. */
    void send(boolean recorded) throws IOException {
        String errorPage = response.errorPageId();
        if (recorded && errorPage != null) {
            new ErrorPage(route, errorPage, responseShare).expectOn(request);
        }
        response.release();
    }

    /** Sends the response of an earlier request, or the refusal of the {@link ReplayCheck}. */
    public void replay(StoredResponse stored) throws IOException, ServletException {
        if (!mayReplay(new Headers(stored.headers()).first(NOTE_HEADER))) {
            send(false);
            return;
        }
        if (!responseShare.growTo(stored.body().remaining())) {
            throw ProblemException.overloaded();
        }
        Response replay = new Replay(stored, head).response(route.options().rules(), responseShare::growTo);
        String errorPage = replay.headers().first(ServletResponses.ERROR_PAGE_HEADER);
        if (errorPage != null) {
            new ErrorPage(route, errorPage, responseShare).expectOn(request);
        }
        Headers headers = RefusedHeader.nameIn(replay, head).headers().without(NOTE_HEADER);
        String location = headers.first("Location");
        if (location != null && request.isRequestedSessionIdFromURL()) {
            // The stored address has no session ID, and this client has no cookie to carry its own.
            headers = headers.without("Location").with("Location", response.encodeRedirectURL(location));
        }
        ServletResponses.send(
                new Response(replay.status(), headers, replay.body()), (HttpServletResponse) response.getResponse());
    }

    private boolean mayReplay(@Nullable String note) throws IOException, ServletException {
        ReplayCheck check = route.replayCheck();
        if (check == null) {
            return true;
        }
        request.setAttribute(HandlerContext.REPLAY_ATTRIBUTE, true);
        try {
            boolean allowed =
                    check.allows(note, request, response, (in, out) -> ContainerQuirks.run(chain, in, out, response));
            if (allowed) {
                response.discardAll();
            }
            return allowed;
        } finally {
            request.removeAttribute(HandlerContext.REPLAY_ATTRIBUTE);
        }
    }

    /** Keeps the buffers after {@link #close}, until {@link #releaseBuffers}. */
    void suspend() {
        outlivesDispatch = true;
    }

    /** Ends the filter's part in the first dispatch. */
    @Override
    public void close() {
        if (!outlivesDispatch) {
            releaseBuffers();
        }
    }

    void releaseBuffers() {
        response.discard();
        uploadShare.release();
        responseShare.release();
    }
}

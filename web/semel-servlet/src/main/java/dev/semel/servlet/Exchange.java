package dev.semel.servlet;

import dev.semel.Call;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.RefusedHeader;
import dev.semel.http.internal.recording.Replay;
import dev.semel.servlet.internal.RequestHeads;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A protected request on its way to the handler, with its body read and its response held back. */
final class Exchange {
    /** Holds a {@link ReplayCheck}'s note in a stored response. It is never sent. */
    private static final String NOTE_HEADER = "Semel-Replay-Note";

    private final Route route;
    private final Request head;
    private final Upload upload;
    private final BufferedRequest request;
    private final HeldResponse response;
    private final FilterChain chain;
    private final Budget.Share share;
    private volatile boolean outlivesDispatch;

    private Exchange(
            Route route,
            Upload upload,
            HttpServletRequest request,
            HttpServletResponse response,
            FilterChain chain,
            Budget.Share share) {
        this.route = route;
        this.head = RequestHeads.of(request);
        this.upload = upload;
        this.request = new BufferedRequest(request, upload);
        this.response =
                new HeldResponse(response, new Spool(share, route.rules().maxResponseBytes()));
        this.chain = chain;
        this.share = share;
    }

    /**
     * Reads the request's body. The caller must {@link #leave} the exchange.
     *
     * @throws ProblemException if the body is too large, or there is no room for it
     */
    static Exchange open(
            Route route, HttpServletRequest request, HttpServletResponse response, FilterChain chain, Budget budget)
            throws IOException, ServletException {
        Budget.Share share = budget.share();
        try {
            return new Exchange(route, Upload.read(request, route.admission(), share), request, response, chain, share);
        } catch (Throwable failure) {
            share.release();
            throw failure;
        }
    }

    BufferedRequest request() {
        return request;
    }

    HeldResponse response() {
        return response;
    }

    /** The request as it came, without its body. */
    Request head() {
        return head;
    }

    boolean isForm() {
        return route.isForm();
    }

    /** Binds the call to this request, but for the form fields with these names. */
    Call bind(Call call, Request head, Set<String> ignoredFields) throws IOException {
        return bind(IdentifiedCall.of(call), head, ignoredFields);
    }

    Call bind(IdentifiedCall call, Request head, Set<String> ignoredFields) throws IOException {
        Body sorted = upload.comparable(ignoredFields);
        Body body = ignoredFields.isEmpty() ? upload.body() : sorted;
        return route.admission().bind(call, head, body, share::growForUpload, () -> sorted);
    }

    /** Runs the rest of the chain. */
    void handle() throws IOException, ServletException {
        Quirks.run(chain, request, response, response);
    }

    /** What the handler answered. A form's redirect becomes a 303, the one that tells a browser to follow it with GET. */
    Response finish() {
        if (isForm() && response.getStatus() == HttpServletResponse.SC_FOUND) {
            response.replaceStatus(HttpServletResponse.SC_SEE_OTHER);
        }
        if (response.getStatus() / 100 == 4) {
            ProtectedRequest.of(request).ifPresent(ProtectedRequest::turnedDown);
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
            new ErrorPage(route, errorPage, share).expectOn(request);
        }
        response.release();
    }

    /** Sends the response of an earlier request, or the refusal of the {@link ReplayCheck}. */
    void replay(StoredResponse stored) throws IOException, ServletException {
        if (!mayReplay(new Headers(stored.headers()).first(NOTE_HEADER))) {
            send(false);
            return;
        }
        if (!share.growForResponse(stored.body().remaining())) {
            throw ProblemException.overloaded();
        }
        Response replay = new Replay(stored, head).response(route.rules(), share::growForResponse);
        String errorPage = replay.headers().first(ErrorPage.HEADER);
        if (errorPage != null) {
            new ErrorPage(route, errorPage, share).expectOn(request);
        }
        Wire.send(
                new Response(
                        replay.status(),
                        RefusedHeader.nameIn(replay, head).headers().without(NOTE_HEADER),
                        replay.body()),
                (HttpServletResponse) response.getResponse());
    }

    private boolean mayReplay(@Nullable String note) throws IOException, ServletException {
        ReplayCheck check = route.replayCheck();
        if (check == null) {
            return true;
        }
        request.setAttribute(ProtectedRequest.REPLAY_ATTRIBUTE, true);
        try {
            boolean allowed = check.allows(note, request, response, (in, out) -> Quirks.run(chain, in, out, response));
            if (allowed) {
                response.retract();
            }
            return allowed;
        } finally {
            request.removeAttribute(ProtectedRequest.REPLAY_ATTRIBUTE);
        }
    }

    /** Keeps the buffers beyond {@link #leave}, until {@link #close}. */
    void suspend() {
        outlivesDispatch = true;
    }

    /** Ends the filter's part in the first dispatch. */
    void leave() {
        if (!outlivesDispatch) {
            close();
        }
    }

    void close() {
        response.discard();
        share.release();
    }
}

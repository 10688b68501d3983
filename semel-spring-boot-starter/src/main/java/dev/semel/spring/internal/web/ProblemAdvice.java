package dev.semel.spring.internal.web;

import dev.semel.CommitUnknownException;
import dev.semel.RefusedException;
import dev.semel.http.internal.Problem;
import dev.semel.http.internal.Replies;
import dev.semel.http.internal.Response;
import dev.semel.spring.UnusableKeyException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.annotation.Order;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;

/**
 * Answers Semel's exceptions with its problem responses. It comes before advice that has no order, or a handler for
 * every exception would turn "in progress" into a 500, which the filter would then store.
 */
@ControllerAdvice
@Order(0)
public final class ProblemAdvice {
    private static final Logger log = LoggerFactory.getLogger(ProblemAdvice.class);

    @ExceptionHandler
    void refused(RefusedException refused, HttpServletResponse response) throws IOException {
        if (refused.getCause() != null || refused.reason() == RefusedException.Reason.IN_DOUBT) {
            log.warn("{}", refused.getMessage());
        }
        send(Replies.refusal(refused.reason()).response(), response);
    }

    /** The exception names the method and its expression, which are no business of the client's. */
    @ExceptionHandler
    void unusableKey(UnusableKeyException unusable, HttpServletResponse response) throws IOException {
        log.debug("{}", unusable.getMessage());
        send(
                unusable.isMissing()
                        ? Problem.KEY_MISSING.response("This request needs an idempotency key, and nothing ran. Send"
                                + " it again with one, and use the same key for every retry.")
                        : Problem.KEY_INVALID.response("The idempotency key must be text of 1 to 255 bytes, and nothing"
                                + " ran. Send the request again with such a key."),
                response);
    }

    @ExceptionHandler
    void commitUnknown(CommitUnknownException unknown, HttpServletResponse response) throws IOException {
        log.warn("{}", unknown.getMessage());
        send(
                Problem.OUTCOME_UNKNOWN.response("The commit of this request was not confirmed. Send it again with the"
                        + " same key: it will be carried out only if it has not been."),
                response);
    }

    private static void send(Response problem, HttpServletResponse response) throws IOException {
        response.resetBuffer();
        response.setStatus(problem.status());
        problem.headers().fields().forEach(header -> response.setHeader(header.getKey(), header.getValue()));
        response.setContentLengthLong(problem.body().size());
        problem.body().open().transferTo(response.getOutputStream());
    }
}

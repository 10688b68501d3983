package dev.semel.spring.internal.web;

import dev.semel.CommitUnknownException;
import dev.semel.RefusedException;
import dev.semel.WorkContinuesException;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.RefusedHeader;
import dev.semel.servlet.ProtectedRequest;
import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.spring.UnusableKeyException;
import dev.semel.spring.internal.InputTooLargeException;
import dev.semel.spring.internal.context.InDoubtMarker;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Answers Semel's exceptions with problem responses. It runs before controller advice, where a catch-all handler would
 * turn "in progress" into a 500 that the filter stores. It is not controller advice itself, because advice also matches
 * an exception's causes, and code that wraps a refusal may have had an effect.
 */
public final class ProblemResponses implements HandlerExceptionResolver, Ordered {
    private static final Logger log = LoggerFactory.getLogger(ProblemResponses.class);

    private final Map<Class<?>, ExceptionHandlerMethodResolver> handlersByController = new ConcurrentHashMap<>();

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        Response problem = problemFor(thrown);
        if (problem == null || response.isCommitted() || isHandledByController(handler, thrown)) {
            return null;
        }
        if (isSafeToRetry(request, handler, thrown)) {
            // A gateway in front frees its key too, as the filter does.
            problem = RefusedHeader.named(problem, ServletRequests.head(request));
        } else if (isContinuing(thrown)) {
            holdKey(request, handler);
        } else if (asksToRetryAfterAnEffect(problem, request, handler, thrown)) {
            problem = outcomeUnknown();
        }
        try {
            send(problem, response);
        } catch (IOException clientGone) {
            log.debug("Could not send a problem response", clientGone);
        }
        return new ModelAndView();
    }

    /** Runs just before Spring MVC's own resolvers. */
    @Override
    public int getOrder() {
        return -1;
    }

    /** Returns whether the request's only effect is durable work that goes on, so that a retry may ask for the result. */
    static boolean isSafeToRetry(HttpServletRequest request, @Nullable Object handler, Throwable thrown) {
        return isContinuing(thrown)
                && request.getDispatcherType() == DispatcherType.REQUEST
                && RepeatableHandlers.includes(handler);
    }

    private static boolean isContinuing(Throwable thrown) {
        return thrown instanceof WorkContinuesException && !InDoubtMarker.isOn(thrown);
    }

    /** The caller still hears that the work goes on. But the handler has stopped halfway, and must not run again. */
    private static void holdKey(HttpServletRequest request, @Nullable Object handler) {
        ProtectedRequest.of(request)
                .filter(protection -> !protection.isTransactional() && !protection.hadNoEffect())
                .ifPresent(protection -> {
                    protection.markInDoubt("its durable work goes on, and its controller may have had another effect");
                    if (!protection.hasDoubtPolicy()) {
                        log.warn(
                                "A request is in doubt: its durable work goes on, and a retry could repeat what else {}"
                                        + " does. Move that into the durable method. Or, if it is safe to repeat, give"
                                        + " the path guarantee: none",
                                handler);
                    }
                });
    }

    private boolean isHandledByController(@Nullable Object handler, Exception thrown) {
        if (!(handler instanceof HandlerMethod method)) {
            return false;
        }
        ExceptionHandlerMethodResolver handlers =
                handlersByController.computeIfAbsent(method.getBeanType(), ExceptionHandlerMethodResolver::new);
        if (thrown instanceof WorkContinuesException) {
            // A handler for every exception, or for this one's cause, would report a failure.
            return !Objects.equals(
                    handlers.resolveMethodByExceptionType(WorkContinuesException.class),
                    handlers.resolveMethodByExceptionType(RuntimeException.class));
        }
        return handlers.resolveMethod(thrown) != null;
    }

    private static @Nullable Response problemFor(Exception thrown) {
        Response problem = standardProblemFor(thrown);
        return problem != null && InDoubtMarker.isOn(thrown) ? outcomeUnknown() : problem;
    }

    /** Under the filter's lease, a retry would run the whole handler again, and not only the call that was refused. */
    private static boolean asksToRetryAfterAnEffect(
            Response problem, HttpServletRequest request, @Nullable Object handler, Exception thrown) {
        return problem.headers().first("Retry-After") != null
                && ProtectedRequest.of(request)
                        .filter(protection -> !protection.isTransactional() && !protection.hadNoEffect())
                        .isPresent()
                && HandlerProgress.mayHaveRun(request, handler, thrown);
    }

    private static Response outcomeUnknown() {
        return ProblemException.of(RefusedException.Reason.IN_DOUBT).response();
    }

    /** Never sends the exception's message, which names methods, expressions and records. */
    private static @Nullable Response standardProblemFor(Exception thrown) {
        if (thrown instanceof RefusedException refused) {
            if (refused.getCause() != null || refused.reason() == RefusedException.Reason.IN_DOUBT) {
                log.warn("{}", refused.getMessage());
            }
            return ProblemException.of(refused.reason()).response();
        }
        if (thrown instanceof UnusableKeyException unusable) {
            log.debug("{}", unusable.getMessage());
            return unusable.isMissing()
                    ? Problem.KEY_MISSING.response("This request needs an idempotency key, and nothing ran. Send it"
                            + " again with one, and use the same key for every retry.")
                    : Problem.KEY_INVALID.response("The idempotency key must be text of 1 to 255 bytes, and nothing"
                            + " ran. Send the request again with such a key.");
        }
        if (thrown instanceof InputTooLargeException) {
            log.debug("{}", thrown.getMessage());
            return Problem.REQUEST_TOO_LARGE.response(
                    "The request is too large to be stored, and nothing ran. Send less.");
        }
        if (thrown instanceof CommitUnknownException) {
            log.warn("{}", thrown.getMessage());
            return Problem.OUTCOME_UNKNOWN.response("The commit of this request was not confirmed. Send it again with"
                    + " the same key: it will be carried out only if it has not been.");
        }
        return null;
    }

    private static void send(Response problem, HttpServletResponse response) throws IOException {
        response.resetBuffer();
        response.setStatus(problem.status());
        problem.headers().fields().forEach(header -> response.setHeader(header.getKey(), header.getValue()));
        response.setContentLengthLong(problem.body().size());
        problem.body().open().transferTo(response.getOutputStream());
    }
}

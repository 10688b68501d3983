package dev.semel.servlet;

import dev.semel.Attempt;
import dev.semel.servlet.internal.exchange.HandlerContext;
import jakarta.servlet.ServletRequest;
import java.sql.Connection;
import java.util.Objects;
import java.util.Optional;

/** Gives a handler the filter's facts about its request, and lets it report what happened. Thread-safe. */
public final class ProtectedRequest {
    private final HandlerContext context;

    private ProtectedRequest(HandlerContext context) {
        this.context = context;
    }

    /** Returns the request's protection, or empty if the filter let the request pass without any. */
    public static Optional<ProtectedRequest> of(ServletRequest request) {
        return HandlerContext.of(request).map(ProtectedRequest::new);
    }

    /**
     * Returns whether the request is a retry that a {@link ReplayCheck} is examining. Its handler will not run, so a
     * filter or an interceptor that has a side effect should skip it.
     */
    public static boolean isReplay(ServletRequest request) {
        return request.getAttribute(HandlerContext.REPLAY_ATTRIBUTE) != null;
    }

    /**
     * Returns the idempotency key. A form's comes from its token. A transactional request without one gets a random
     * one.
     */
    public String key() {
        return context.key();
    }

    /** Returns whether the request is a submitted form, with a {@link FormToken}. */
    public boolean isForm() {
        return context.options().form();
    }

    /** Returns whether the path is {@linkplain Protection#transactional() transactional}. */
    public boolean isTransactional() {
        return context.connection() != null;
    }

    /**
     * Returns the connection whose writes commit with the response. Do not commit, roll back or close it.
     *
     * @throws IllegalStateException if the path is leased
     */
    public Connection connection() {
        Connection connection = context.connection();
        if (connection == null) {
            throw new IllegalStateException(
                    "This path is leased, so it has no connection. Give it Protection.transactional()");
        }
        return connection;
    }

    /**
     * Returns the key to give a downstream system: see {@link Attempt#downstreamKey()}.
     *
     * @throws IllegalStateException if the path is transactional
     */
    public String downstreamKey() {
        return requireAttempt().downstreamKey();
    }

    /** Returns whether an earlier attempt may have had the effect already. Only {@code Doubt.rerun()} allows that. */
    public boolean isRerun() {
        return !isTransactional() && requireAttempt().isRerun();
    }

    /**
     * Reports that this request had no effect and will have none, as after a failed validation. Its response is sent
     * but not stored, a transaction is rolled back, and the key or token can be used again.
     */
    public void nothingHappened() {
        context.report().nothingHappened();
    }

    /**
     * Reports that a form has errors, for a framework that cannot see what the handler did about them. It counts as
     * {@link #nothingHappened()} if the response shows the same form again or has a 4xx status.
     */
    public void validationFailed() {
        context.report().validationFailed();
    }

    /**
     * Reports that the effect may or may not have happened. The response is sent but not stored, and the record is in
     * doubt when the response ends. This overrides {@link #nothingHappened()}.
     *
     * @param cause the text that an operator will read. Up to 200 characters are stored, unchanged
     * @throws IllegalStateException if the path is transactional
     */
    public void markInDoubt(String cause) {
        requireAttempt();
        context.report().markInDoubt(Objects.requireNonNull(cause, "cause"));
    }

    /**
     * Reports that a framework has turned an exception into the response. Without this, the filter treats the response
     * as the handler's own. A server error then leaves the request in doubt. So does a status that would free the key,
     * if the handler ran. On a transactional path, the transaction is rolled back.
     *
     * @param handlerRan false only if the exception is known to have been thrown before the handler started
     */
    public void exceptionHandled(Throwable thrown, boolean handlerRan) {
        context.report().exceptionHandled(thrown, handlerRan);
        if (isTransactional()) {
            nothingHappened();
        }
    }

    /** Returns whether a resolver or a rerun could settle a doubt about this request, without a person. */
    public boolean hasDoubtPolicy() {
        return context.options().hasDoubtPolicy();
    }

    /** Returns whether {@link #nothingHappened()} has been called, and {@link #markInDoubt} has not. */
    public boolean hadNoEffect() {
        return context.report().hadNoEffect();
    }

    private Attempt requireAttempt() {
        Attempt attempt = context.attempt();
        if (attempt == null) {
            throw new IllegalStateException("This path is transactional, so it must not have an effect outside the"
                    + " database. Give it Protection.leased() to call another system");
        }
        return attempt;
    }
}

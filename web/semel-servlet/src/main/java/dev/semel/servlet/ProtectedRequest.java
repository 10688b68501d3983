package dev.semel.servlet;

import dev.semel.Attempt;
import jakarta.servlet.ServletRequest;
import java.sql.Connection;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a handler can learn from the filter about its request, and tell it. Any thread may use it. */
public final class ProtectedRequest {
    private static final String ATTRIBUTE = ProtectedRequest.class.getName();
    static final String REPLAY_ATTRIBUTE = ATTRIBUTE + ".replay";

    private final String key;
    private final boolean form;
    private final boolean hasDoubtPolicy;
    private final @Nullable Attempt attempt;
    private final @Nullable Connection connection;
    private volatile boolean nothingHappened;
    private volatile boolean validationFailed;
    private volatile @Nullable String doubt;
    private volatile @Nullable HandledException handled;

    ProtectedRequest(
            String key,
            boolean form,
            boolean hasDoubtPolicy,
            @Nullable Attempt attempt,
            @Nullable Connection connection) {
        this.key = key;
        this.form = form;
        this.hasDoubtPolicy = hasDoubtPolicy;
        this.attempt = attempt;
        this.connection = connection;
    }

    /** The request's protection, or empty if it passed through the filter untouched. */
    public static Optional<ProtectedRequest> of(ServletRequest request) {
        return Optional.ofNullable((ProtectedRequest) request.getAttribute(ATTRIBUTE));
    }

    /**
     * Whether the request is a retry that a {@link ReplayCheck} is examining. Its handler will not run, so a filter or
     * an interceptor that has an effect of its own should skip it.
     */
    public static boolean isReplay(ServletRequest request) {
        return request.getAttribute(REPLAY_ATTRIBUTE) != null;
    }

    /** The idempotency key. A form's is derived from its token, and a transactional request without one gets a random one. */
    public String key() {
        return key;
    }

    /** Whether the request is a submitted form, with a {@link FormToken}. */
    public boolean isForm() {
        return form;
    }

    /** Whether the path is {@linkplain Protection#transactional() transactional}. */
    public boolean isTransactional() {
        return connection != null;
    }

    /**
     * The connection whose writes commit with the response. Do not commit, roll back or close it.
     *
     * @throws IllegalStateException if the path is leased
     */
    public Connection connection() {
        if (connection == null) {
            throw new IllegalStateException(
                    "This path is leased, so it has no connection. Give it Protection.transactional()");
        }
        return connection;
    }

    /**
     * The key to give a downstream system: see {@link Attempt#downstreamKey()}.
     *
     * @throws IllegalStateException if the path is transactional
     */
    public String downstreamKey() {
        return attempt().downstreamKey();
    }

    /** Whether an earlier attempt may have had the effect already, which only {@code Doubt.rerun()} allows. */
    public boolean isRerun() {
        return attempt != null && attempt.isRerun();
    }

    /**
     * Says that this request had no effect and will have none, as after a failed validation. Its response is sent but
     * not stored, a transaction is rolled back, and the key or token can be used again.
     */
    public void nothingHappened() {
        nothingHappened = true;
    }

    /**
     * For a framework that sees a form's errors but not what the handler did about them. It counts as {@link
     * #nothingHappened()} if the response shows the same form again or has a 4xx status.
     */
    public void validationFailed() {
        validationFailed = true;
    }

    /**
     * Says that the effect may or may not have happened. The response is sent but not stored, and the record is in doubt
     * once it ends. This outranks {@link #nothingHappened()}.
     *
     * @param cause what a person will read; stored as it is, up to 200 characters
     * @throws IllegalStateException if the path is transactional
     */
    public void markInDoubt(String cause) {
        attempt();
        doubt = Objects.requireNonNull(cause, "cause");
    }

    /**
     * For a framework that turns exceptions into responses, which the filter would otherwise take for the handler's own.
     * A server error then leaves the request in doubt, and so does a status that frees the key, if the handler ran. On a
     * transactional path this rolls back.
     *
     * @param handlerRan false only if the exception is known to have come before the handler was entered
     */
    public void exceptionHandled(Throwable thrown, boolean handlerRan) {
        HandledException earlier = handled;
        handled = new HandledException(thrown, handlerRan || (earlier != null && earlier.handlerRan()));
        if (isTransactional()) {
            nothingHappened();
        }
    }

    /** Whether a doubt about this request could be settled without a person, by a resolver or a rerun. */
    public boolean hasDoubtPolicy() {
        return hasDoubtPolicy;
    }

    @Nullable
    HandledException handled() {
        return handled;
    }

    void attachTo(ServletRequest request) {
        request.setAttribute(ATTRIBUTE, this);
    }

    /** The response turns the submission down, by its status or by showing the form again. */
    void turnedDown() {
        if (validationFailed) {
            nothingHappened = true;
        }
    }

    /** Whether {@link #nothingHappened()} has been called, and {@link #markInDoubt} has not. */
    public boolean hadNoEffect() {
        return nothingHappened && doubt == null;
    }

    @Nullable
    String doubt() {
        return doubt;
    }

    private Attempt attempt() {
        if (attempt == null) {
            throw new IllegalStateException("This path is transactional, so it may have no effect outside the database."
                    + " Give it Protection.leased() to call another system");
        }
        return attempt;
    }
}

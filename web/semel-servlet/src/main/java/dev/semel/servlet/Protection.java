package dev.semel.servlet;

import dev.semel.Doubt;
import dev.semel.TransactionBoundary;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.servlet.internal.exchange.RouteOptions;
import dev.semel.servlet.internal.form.FormOptions;
import dev.semel.servlet.internal.form.TokenSigner;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How the requests to a path are protected. Immutable: each method returns a changed copy. */
public final class Protection {
    private static final Doubt<StoredResponse> HOLD = Doubt.hold();

    private static final Duration FORM_WAIT = Duration.ofSeconds(30);

    private final boolean transactional;
    private Duration retention = Duration.ofHours(24);
    private Doubt<StoredResponse> doubt = HOLD;
    private @Nullable Duration maxWait;
    private @Nullable Boolean requiresKey;
    private @Nullable Integer maxRequestBytes;

    private Protection(boolean transactional) {
        this.transactional = transactional;
    }

    /** Returns the protection for handlers with any kind of effect. A request with an unknown outcome is in doubt. */
    public static Protection leased() {
        return new Protection(false);
    }

    /**
     * Returns the protection for synchronous handlers whose effects are all in the store's SQL database, made through
     * {@link ProtectedRequest#connection()} or the {@link TransactionBoundary}. The response commits with those writes
     * and is sent only afterwards. An exception or any 5xx rolls back and frees the key.
     */
    public static Protection transactional() {
        return new Protection(true);
    }

    /** Sets whether a POST or PATCH without a key is refused. The default is what the filter's rules say. */
    public Protection requireKey(boolean required) {
        return with(copy -> copy.requiresKey = required);
    }

    /** Sets the largest body of a protected request. The default is what the filter's rules say. */
    public Protection maxRequestBytes(int bytes) {
        return with(copy -> copy.maxRequestBytes = bytes);
    }

    /** Sets how long a duplicate waits for the first response: by default not at all, but 30 seconds for a form. */
    public Protection waitFor(Duration timeout) {
        if (timeout.isNegative() || timeout.compareTo(Duration.ofHours(1)) > 0) {
            throw new IllegalArgumentException("A duplicate waits for 0 to 1 hour, not " + timeout);
        }
        return with(copy -> copy.maxWait = timeout);
    }

    /**
     * Sets how long a response is kept: 24 hours by default. A form's is kept at least an hour longer than its token.
     */
    public Protection retention(Duration retention) {
        return with(copy -> copy.retention = Objects.requireNonNull(retention, "retention"));
    }

    /**
     * Sets what a retry of a request in doubt does. The default is {@link Doubt#hold()}. A resolver is asked when a
     * retry arrives, never in the background.
     *
     * @throws IllegalStateException if this protection is transactional
     */
    public Protection whenInDoubt(Doubt<StoredResponse> doubt) {
        if (transactional) {
            throw new IllegalStateException("A transactional path is never in doubt, so it takes no doubt policy");
        }
        return with(copy -> copy.doubt = Objects.requireNonNull(doubt, "doubt"));
    }

    Protection forForms(FormOptions forms) {
        Duration minimum = forms.lifetime().plus(TokenSigner.CLOCK_SKEW.multipliedBy(2));
        return waitFor(maxWait == null ? FORM_WAIT : maxWait)
                .retention(retention.compareTo(minimum) < 0 ? minimum : retention);
    }

    RouteOptions options(HttpRules filterRules, boolean form) {
        HttpRules rules = filterRules.toBuilder()
                .requireKey(Objects.requireNonNullElse(requiresKey, filterRules.requiresKey()))
                .maxRequestBytes(Objects.requireNonNullElse(maxRequestBytes, filterRules.maxRequestBytes()))
                .build();
        Duration wait = Objects.requireNonNullElse(maxWait, Duration.ZERO);
        return new RouteOptions(rules, form, transactional, retention, wait, doubt, !doubt.equals(HOLD));
    }

    boolean hasResolver() {
        return doubt.hasResolver();
    }

    private Protection with(Consumer<Protection> change) {
        Protection copy = new Protection(transactional);
        copy.retention = retention;
        copy.doubt = doubt;
        copy.maxWait = maxWait;
        copy.requiresKey = requiresKey;
        copy.maxRequestBytes = maxRequestBytes;
        change.accept(copy);
        return copy;
    }
}

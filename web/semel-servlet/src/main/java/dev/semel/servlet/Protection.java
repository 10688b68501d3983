package dev.semel.servlet;

import dev.semel.Doubt;
import dev.semel.TransactionBoundary;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.Admission;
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
    private @Nullable Duration longestWait;
    private @Nullable Boolean requiresKey;
    private @Nullable Integer maxRequestBytes;

    private Protection(boolean transactional) {
        this.transactional = transactional;
    }

    /** For handlers with any kind of effect. A request whose ending is unknown falls into doubt. */
    public static Protection leased() {
        return new Protection(false);
    }

    /**
     * For synchronous handlers whose effects are all in the store's SQL database, made through {@link
     * ProtectedRequest#connection()} or the {@link TransactionBoundary}. The response commits with those writes and is
     * sent only afterwards. An exception or any 5xx rolls back and frees the key.
     */
    public static Protection transactional() {
        return new Protection(true);
    }

    /** Whether a POST or PATCH without a key is refused. The default is what the filter's rules say. */
    public Protection requireKey(boolean required) {
        return with(copy -> copy.requiresKey = required);
    }

    /** The largest body of a protected request. The default is what the filter's rules say. */
    public Protection maxRequestBytes(int bytes) {
        return with(copy -> copy.maxRequestBytes = bytes);
    }

    /** How long a duplicate waits for the first response: by default not at all, but 30 seconds for a form. */
    public Protection waitFor(Duration longest) {
        if (longest.isNegative() || longest.compareTo(Duration.ofHours(1)) > 0) {
            throw new IllegalArgumentException("A duplicate waits for 0 to 1 hour, not " + longest);
        }
        return with(copy -> copy.longestWait = longest);
    }

    /** How long a response is kept: 24 hours by default, and for a form always an hour longer than its token lasts. */
    public Protection retention(Duration retention) {
        return with(copy -> copy.retention = Objects.requireNonNull(retention, "retention"));
    }

    /**
     * What a retry of a request in doubt does. The default is {@link Doubt#hold()}. A resolver is asked when a retry
     * arrives, never in the background.
     *
     * @throws IllegalStateException if this protection is transactional
     */
    public Protection whenInDoubt(Doubt<StoredResponse> doubt) {
        if (transactional) {
            throw new IllegalStateException("A transactional path is never in doubt, so it takes no doubt policy");
        }
        return with(copy -> copy.doubt = Objects.requireNonNull(doubt, "doubt"));
    }

    Protection forForms(FormSettings forms) {
        Duration least = forms.lifetime().plus(Tokens.CLOCK_SKEW.multipliedBy(2));
        return waitFor(longestWait == null ? FORM_WAIT : longestWait)
                .retention(retention.compareTo(least) < 0 ? least : retention);
    }

    Admission admission(HttpRules rules) {
        return new Admission(rules.toBuilder()
                .requireKey(requiresKey == null ? rules.requiresKey() : requiresKey)
                .maxRequestBytes(maxRequestBytes == null ? rules.maxRequestBytes() : maxRequestBytes)
                .build());
    }

    boolean isTransactional() {
        return transactional;
    }

    Duration retention() {
        return retention;
    }

    Duration longestWait() {
        return longestWait == null ? Duration.ZERO : longestWait;
    }

    boolean hasDoubtPolicy() {
        return !doubt.equals(HOLD);
    }

    Doubt<StoredResponse> doubt() {
        return doubt;
    }

    private Protection with(Consumer<Protection> change) {
        Protection copy = new Protection(transactional);
        copy.retention = retention;
        copy.doubt = doubt;
        copy.longestWait = longestWait;
        copy.requiresKey = requiresKey;
        copy.maxRequestBytes = maxRequestBytes;
        change.accept(copy);
        return copy;
    }
}

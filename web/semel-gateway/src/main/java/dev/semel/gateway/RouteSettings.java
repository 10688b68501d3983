package dev.semel.gateway;

import static dev.semel.gateway.internal.config.SettingChecks.positive;
import static dev.semel.gateway.internal.config.SettingChecks.require;
import static dev.semel.gateway.internal.config.SettingChecks.zeroOrMore;

import dev.semel.Semel;
import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings that can differ from route to route. Those of the {@link Gateway.Builder} serve the requests that match
 * no route, and are what each {@link RouteBuilder} starts from. Each method throws {@link IllegalArgumentException} for
 * a value that cannot work. Not thread-safe.
 *
 * @param <B> the builder's own type
 */
public abstract class RouteSettings<B extends RouteSettings<B>> {
    final Semel semel;
    ServerUrl upstream;
    HttpRules rules = HttpRules.defaults();
    Duration retention = Duration.ofHours(24);
    Duration duplicateWait = Duration.ZERO;
    Duration upstreamTimeout = Duration.ofSeconds(60);
    Duration settle = Duration.ofSeconds(30);

    @Nullable
    Boolean preserveHost;

    private @Nullable OnDoubt onDoubt;
    private @Nullable ServerUrl resolver;
    private @Nullable RouteSettings<?> inherited;

    RouteSettings(Semel semel, URI upstream) {
        this.semel = Objects.requireNonNull(semel, "semel");
        this.upstream = upstreamAt(upstream);
    }

    RouteSettings(RouteSettings<?> gateway) {
        semel = gateway.semel;
        upstream = gateway.upstream;
        rules = gateway.rules;
        retention = gateway.retention;
        duplicateWait = gateway.duplicateWait;
        upstreamTimeout = gateway.upstreamTimeout;
        settle = gateway.settle;
        preserveHost = gateway.preserveHost;
        inherited = gateway;
    }

    /** The service: an http or https URL, whose path, if it has one, is put before each request's. */
    public B upstream(URI url) {
        upstream = upstreamAt(url);
        return self();
    }

    /** Replaces the rules: the key header, who is calling, the fingerprint, the status lists and the size limits. */
    public B rules(HttpRules rules) {
        this.rules = Objects.requireNonNull(rules, "rules");
        return self();
    }

    /** Changes some of the rules, and keeps the others as they are. */
    public B rules(Consumer<HttpRules.Builder> changes) {
        HttpRules.Builder changed = rules.toBuilder();
        changes.accept(changed);
        return rules(changed.build());
    }

    /** How long a response is replayed. The default is 24 hours. */
    public B retention(Duration retention) {
        // The engine knows the range, here and for the wait.
        StoredResponse.operation(semel).retention(retention);
        this.retention = retention;
        return self();
    }

    /** How long a duplicate waits for the first request before it hears {@code in-progress}. By default, not at all. */
    public B waitFor(Duration longest) {
        StoredResponse.operation(semel).waitFor(longest);
        duplicateWait = longest;
        return self();
    }

    /**
     * How long the upstream has to answer: a protected request in full, any other with its headers. The default is 60
     * seconds.
     */
    public B upstreamTimeout(Duration timeout) {
        upstreamTimeout = positive("upstream timeout", timeout);
        return self();
    }

    /** What to do with a retry of a request in doubt. The default is to ask if there is a resolver, else to hold. */
    public B onDoubt(OnDoubt policy) {
        onDoubt = Objects.requireNonNull(policy, "policy");
        return self();
    }

    /** The URL that says what became of a request in doubt. It gets the key and the retry's credentials. */
    public B resolver(URI url) {
        resolver = ServerUrl.of("resolver", url);
        return self();
    }

    /**
     * How long a request may still take effect after it fell into doubt. For so long the gateway listens for a late
     * answer, and believes no resolver or person who says that it did not happen. After a lease has run out, the
     * upstream timeout comes first. The default is 30 seconds.
     */
    public B settle(Duration delay) {
        settle = zeroOrMore("settle delay", delay);
        return self();
    }

    /**
     * Whether the upstream gets the client's {@code Host} header rather than its own name. By default an http upstream
     * does, so that the links it writes lead through the gateway, and an https one does not.
     */
    public B preserveHost(boolean preserve) {
        preserveHost = preserve;
        return self();
    }

    abstract B self();

    boolean sharesKeys() {
        return true;
    }

    /**
     * A resolver speaks for one service, and would say "not happened" of whatever another has done. That a request is
     * safe to repeat is also true of one service alone. So neither passes to a route with an upstream or keys of its own.
     */
    final OnDoubt policy() {
        require(
                resolver == null || onDoubt == null || onDoubt == OnDoubt.ASK,
                "A resolver is used only when the doubt policy is ask. Change the policy, or drop the resolver.");
        require(
                onDoubt != OnDoubt.ASK || resolverToAsk() != null,
                "To ask about a request in doubt, give a resolver URL");
        if (onDoubt != null || resolver != null) {
            return Objects.requireNonNullElse(onDoubt, OnDoubt.ASK);
        }
        return inherited != null && isLike(inherited) ? inherited.policy() : OnDoubt.HOLD;
    }

    final @Nullable ServerUrl resolverToAsk() {
        return resolver == null && inherited != null && isLike(inherited) ? inherited.resolver : resolver;
    }

    private boolean isLike(RouteSettings<?> gateway) {
        return gateway.upstream.equals(upstream) && sharesKeys();
    }

    private static ServerUrl upstreamAt(URI url) {
        ServerUrl origin = ServerUrl.of("upstream", url);
        require(origin.query() == null, "The upstream URL may have a path but no query");
        return origin;
    }
}

package dev.semel.gateway;

import static dev.semel.gateway.internal.config.SettingChecks.positive;
import static dev.semel.gateway.internal.config.SettingChecks.require;
import static dev.semel.gateway.internal.config.SettingChecks.zeroOrMore;

import dev.semel.Semel;
import dev.semel.gateway.internal.config.ResolverHeaders;
import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.gateway.internal.config.Setting;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.config.SettingValues;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The settings that can differ from route to route. On the {@link Gateway.Builder} they apply to the requests that
 * match no route, and each {@link RouteBuilder} inherits them. Each method throws {@link IllegalArgumentException} for
 * an invalid value. Not thread-safe.
 *
 * @param <B> the builder's own type
 */
public abstract class RouteSettings<B extends RouteSettings<B>> {
    final Semel semel;
    SettingValues values;
    HttpRules rules;

    RouteSettings(Semel semel, SettingValues values, HttpRules rules) {
        this.semel = Objects.requireNonNull(semel, "semel");
        this.values = values;
        this.rules = rules;
    }

    /** Sets the service's http or https URL. If it has a path, that is put before each request's path. */
    public B upstream(URI url) {
        ServerUrl upstream = ServerUrl.of("upstream", url);
        require(upstream.query() == null, "The upstream URL may have a path but no query");
        return set(SettingTable.UPSTREAM, upstream);
    }

    /** Replaces the rules: the key header, who is calling, the fingerprint, the status lists and the size limits. */
    public B rules(HttpRules rules) {
        this.rules = Objects.requireNonNull(rules, "rules");
        return self();
    }

    /** Changes some of the rules, and keeps the others. */
    public B rules(Consumer<HttpRules.Builder> changes) {
        HttpRules.Builder changed = rules.toBuilder();
        changes.accept(changed);
        return rules(changed.build());
    }

    /** Sets how long a response is replayed. The default is 24 hours. */
    public B retention(Duration retention) {
        // The operation's builder checks the range, here and in waitFor.
        StoredResponse.operation(semel).retention(retention);
        return set(SettingTable.RETENTION, retention);
    }

    /** Sets how long a duplicate waits for the first request before it gets {@code in-progress}: 0 by default. */
    public B waitFor(Duration timeout) {
        StoredResponse.operation(semel).waitFor(timeout);
        return set(SettingTable.WAIT, timeout);
    }

    /**
     * Sets how long the upstream has to send its whole response to a protected request, or its headers to any other.
     * The default is 60 seconds.
     */
    public B upstreamTimeout(Duration timeout) {
        return set(SettingTable.UPSTREAM_TIMEOUT, positive("upstream timeout", timeout));
    }

    /** Sets what a retry of a request in doubt gets. The default is to ask if there is a resolver, else to hold. */
    public B onDoubt(OnDoubt policy) {
        return set(SettingTable.ON_DOUBT, policy);
    }

    /** Sets where to ask whether a request in doubt took effect. It gets the key and the retry's credentials. */
    public B resolver(URI url) {
        return set(SettingTable.RESOLVER, ServerUrl.of("resolver", url));
    }

    /**
     * Sets headers for every question to the resolver, such as the gateway's own credential. They replace a retry's
     * headers of the same names. Their values are never logged or stored. By default there are none.
     */
    public B resolverHeaders(Map<String, String> headers) {
        return set(SettingTable.RESOLVER_HEADER, ResolverHeaders.of(headers));
    }

    /**
     * Sets whether the gateway also asks the resolver by itself, so that a doubt is settled without a retry. Such a
     * question has no client's credentials, so the resolver must look the request up by its {@code Semel-Downstream-Key}
     * among those of all callers. The default is false.
     */
    public B resolverSweep(boolean sweeps) {
        return set(SettingTable.RESOLVER_SWEEP, sweeps);
    }

    /**
     * Sets how long a request may still take effect after it fell into doubt. During that time the gateway waits for a
     * late response, and does not accept "it did not happen" from a resolver or a person. If the doubt comes from an
     * expired lease, the upstream timeout is added. The default is 30 seconds.
     */
    public B settle(Duration delay) {
        return set(SettingTable.SETTLE, zeroOrMore("settle delay", delay));
    }

    /**
     * Sets whether the upstream gets the client's {@code Host} header instead of its own name. The default is true for
     * an http upstream, so that the links it writes lead through the gateway, and false for an https one.
     */
    public B preserveHost(boolean preserve) {
        return set(SettingTable.PRESERVE_HOST, preserve);
    }

    final <T> B set(Setting<T> setting, T value) {
        values = values.with(setting, Objects.requireNonNull(value, setting.name()));
        return self();
    }

    abstract B self();
}

package dev.semel.gateway;

import static dev.semel.gateway.internal.config.SettingChecks.require;
import static dev.semel.gateway.internal.config.SettingTable.KEY_SPACE;
import static dev.semel.gateway.internal.config.SettingTable.ON_DOUBT;
import static dev.semel.gateway.internal.config.SettingTable.RESOLVER;
import static dev.semel.gateway.internal.config.SettingTable.RESOLVER_HEADER;
import static dev.semel.gateway.internal.config.SettingTable.RESOLVER_SWEEP;
import static dev.semel.gateway.internal.config.SettingTable.UPSTREAM;

import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.ResolverHeaders;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.config.SettingValues;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.http.internal.recording.StatusRules;
import dev.semel.http.internal.setting.PathPattern;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the requests to one path. A route inherits the gateway's settings. But if it has another upstream or
 * its own keys, it inherits no doubt policy and no resolver, and holds by default. See {@link Gateway.Builder#route}.
 */
public final class RouteBuilder extends RouteSettings<RouteBuilder> {
    static final String NO_RESOLVER =
            "There is no resolver for resolver-sweep or resolver-header. Give its URL, or drop them.";

    private static final List<String> KNOWN_METHODS =
            List.of("POST", "PUT", "PATCH", "DELETE", "GET", "HEAD", "OPTIONS", "TRACE");

    private final PathPattern path;
    private final RouteSettings<?> gateway;

    RouteBuilder(PathPattern path, RouteSettings<?> gateway) {
        // chooseDoubtPolicy and chooseResolverOptions decide whether these are inherited.
        super(
                gateway.semel,
                gateway.values
                        .with(ON_DOUBT, null)
                        .with(RESOLVER, null)
                        .with(RESOLVER_HEADER, null)
                        .with(RESOLVER_SWEEP, null),
                gateway.rules);
        this.path = path;
        this.gateway = gateway;
    }

    /** Limits the route to these methods. By default it takes all. */
    public RouteBuilder methods(String... names) {
        Set<String> methods =
                Arrays.stream(names).map(name -> name.toUpperCase(Locale.ROOT)).collect(Collectors.toUnmodifiableSet());
        require(
                !methods.isEmpty() && KNOWN_METHODS.containsAll(methods),
                "Name one or more of " + String.join(", ", KNOWN_METHODS));
        return set(SettingTable.METHODS, methods);
    }

    /**
     * Takes the key from a JSON body instead of the key header. All of the route's bodies are then buffered, within the
     * request limit. A request that has the header but no key in its body is refused.
     *
     * @param jsonPointer an RFC 6901 pointer to a string or a whole number, such as {@code /id}. A body is refused if
     *     the pointer leads into an array of several entries.
     */
    public RouteBuilder keyPointer(String jsonPointer) {
        return set(SettingTable.KEY_POINTER, new BodyKey(jsonPointer));
    }

    /**
     * Names the route's key space, which separates its keys from those of every route without this name. A webhook, or
     * a route whose key is not in the gateway's key header, has separate keys anyway. With a name, it keeps them when
     * its path changes.
     */
    public RouteBuilder keySpace(String name) {
        require(name.matches("[\\w.-]{1,100}"), "A key space's name is 1 to 100 letters, digits, dots and dashes");
        return set(KEY_SPACE, new KeySpace.Named(name));
    }

    /**
     * Applies the settings for a sender that repeats an event until it gets a 2xx. Call it before changing any of them.
     *
     * <ul>
     *   <li>Only a 2xx is stored, for 7 days. A 3xx or a 4xx frees the key. A timeout's 408 or 499 puts it in doubt, as
     *       does any 5xx: the handler may have acted first.
     *   <li>A redelivery gets the status, and of the body only a short phrase such as {@code [accepted]}, because
     *       anyone who knows the event's ID can ask for it.
     *   <li>The key is required, and each path has its own keys.
     *   <li>Neither credentials nor the body are compared, since a redelivery may change both. A caller header
     *       still applies, because it may be the only difference between two senders.
     * </ul>
     *
     * <p>The gateway checks no signature. The service must check it, and must refuse a forged delivery with a 4xx. A
     * 2xx would be stored, and the real event with that ID would never reach the service.
     */
    public RouteBuilder webhook() {
        return set(SettingTable.PRESET, SettingTable.Preset.WEBHOOK)
                .retention(Duration.ofDays(7))
                .rules(preset -> preset.requireKey(true)
                        .credentialHeaders()
                        .credentialCookies()
                        .fallbackCredentialHeaders()
                        .compareBody(false)
                        .declinedStatuses(IntStream.range(300, 500)
                                .filter(status -> !StatusRules.isAmbiguous(status))
                                .toArray())
                        .doubtfulStatuses());
    }

    @Override
    RouteBuilder self() {
        return this;
    }

    RouteConfig build(@Nullable Duration lease) {
        boolean webhook = values.find(SettingTable.PRESET) == SettingTable.Preset.WEBHOOK;
        if (webhook) {
            // A failure that is in neither list must not be stored, because its event would be lost.
            int[] doubtful = IntStream.rangeClosed(200, 999)
                    .filter(status -> status < 300
                            ? rules.doubtfulStatuses().contains(status)
                            : !rules.declinedStatuses().contains(status))
                    .toArray();
            rules(changed -> changed.doubtfulStatuses(doubtful));
        }
        if (values.find(KEY_SPACE) == null) {
            set(KEY_SPACE, webhook ? new KeySpace.OfEachPath() : defaultKeySpace());
        }
        chooseDoubtPolicy();
        chooseResolverOptions();
        // With a resolver the operation still holds. Each retry adds it with its credentials, and the sweep without.
        Operation.Builder<StoredResponse> operation = StoredResponse.operation(semel, rules)
                .retention(values.get(SettingTable.RETENTION))
                .waitFor(values.get(SettingTable.WAIT))
                .settle(values.get(SettingTable.SETTLE))
                .workTime(values.get(SettingTable.UPSTREAM_TIMEOUT))
                .whenInDoubt(values.get(ON_DOUBT) == OnDoubt.RERUN ? Doubt.rerun() : Doubt.hold());
        return new RouteConfig(path, values, rules, (lease == null ? operation : operation.lease(lease)).build());
    }

    private KeySpace defaultKeySpace() {
        boolean ownKeys = values.find(SettingTable.KEY_POINTER) != null
                || !rules.keyHeader().equalsIgnoreCase(gateway.rules.keyHeader());
        return ownKeys ? new KeySpace.Named(path.toString()) : KeySpace.SHARED;
    }

    /**
     * A resolver knows only one service, and would answer "not happened" for all that another has done. That a request
     * is safe to repeat is also true of only one service. So a route with its own upstream or keys inherits neither.
     */
    private void chooseDoubtPolicy() {
        boolean inherits = values.get(UPSTREAM).equals(gateway.values.get(UPSTREAM))
                && values.get(KEY_SPACE).equals(KeySpace.SHARED);
        boolean hasOwn = values.find(ON_DOUBT) != null || values.find(RESOLVER) != null;
        SettingValues given = inherits && !hasOwn ? gateway.values : values;
        ServerUrl resolver = given.find(RESOLVER);
        OnDoubt policy =
                Objects.requireNonNullElse(given.find(ON_DOUBT), resolver == null ? OnDoubt.HOLD : OnDoubt.ASK);
        if (policy == OnDoubt.ASK && resolver == null && inherits) {
            resolver = gateway.values.find(RESOLVER);
        }
        require(
                policy == OnDoubt.ASK || resolver == null,
                "A resolver is used only when the doubt policy is ask. Change the policy, or drop the resolver.");
        require(policy != OnDoubt.ASK || resolver != null, "To ask about a request in doubt, give a resolver URL");
        values = values.with(ON_DOUBT, policy).with(RESOLVER, resolver);
    }

    /** The headers for the gateway's resolver are secrets, so a resolver on another server does not inherit them. */
    private void chooseResolverOptions() {
        ServerUrl resolver = values.find(RESOLVER);
        Boolean ownSweep = values.find(RESOLVER_SWEEP);
        ResolverHeaders headers = values.find(RESOLVER_HEADER);
        if (resolver == null) {
            require(!asksForResolver(values), NO_RESOLVER);
            values = values.with(RESOLVER_SWEEP, false).with(RESOLVER_HEADER, ResolverHeaders.NONE);
            return;
        }
        boolean sweeps = ownSweep == null ? Boolean.TRUE.equals(gateway.values.find(RESOLVER_SWEEP)) : ownSweep;
        if (headers == null) {
            ServerUrl gatewaysResolver = gateway.values.find(RESOLVER);
            headers = Objects.requireNonNullElse(gateway.values.find(RESOLVER_HEADER), ResolverHeaders.NONE);
            if (gatewaysResolver != null && !gatewaysResolver.sharesOriginWith(resolver)) {
                require(
                        !sweeps || headers.isEmpty(),
                        "A route whose resolver is on another server does not inherit resolver-header. Give that route"
                                + " its own, which may be empty, or turn its resolver-sweep off.");
                headers = ResolverHeaders.NONE;
            }
        }
        values = values.with(RESOLVER_SWEEP, sweeps).with(RESOLVER_HEADER, headers);
    }

    /** Returns whether these settings would do nothing without a resolver. */
    static boolean asksForResolver(SettingValues settings) {
        ResolverHeaders headers = settings.find(RESOLVER_HEADER);
        return Boolean.TRUE.equals(settings.find(RESOLVER_SWEEP)) || (headers != null && !headers.isEmpty());
    }
}

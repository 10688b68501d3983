package dev.semel.gateway;

import static dev.semel.gateway.internal.config.SettingChecks.require;

import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.RouteTimeouts;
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
 * The settings of the requests to one path. It starts with the gateway's own, except that a route with another upstream
 * or its own keys holds its requests in doubt until it is given a policy or a resolver. See {@link Gateway.Builder#route}.
 */
public final class RouteBuilder extends RouteSettings<RouteBuilder> {
    private static final List<String> METHODS =
            List.of("POST", "PUT", "PATCH", "DELETE", "GET", "HEAD", "OPTIONS", "TRACE");

    private final PathPattern path;
    private final String gatewayKeyHeader;
    private Set<String> methods = Set.of();
    private boolean webhook;
    private @Nullable BodyKey bodyKey;
    private @Nullable String keySpace;

    RouteBuilder(PathPattern path, RouteSettings<?> gateway) {
        super(gateway);
        this.path = path;
        this.gatewayKeyHeader = gateway.rules.keyHeader();
    }

    /** Limits the route to these methods. By default it takes all. */
    public RouteBuilder methods(String... names) {
        Set<String> upperCase =
                Arrays.stream(names).map(name -> name.toUpperCase(Locale.ROOT)).collect(Collectors.toUnmodifiableSet());
        require(
                !upperCase.isEmpty() && METHODS.containsAll(upperCase),
                "Name one or more of " + String.join(", ", METHODS));
        methods = upperCase;
        return this;
    }

    /**
     * Takes the key from a JSON body, in place of the key header. The route's bodies are then all buffered, within the
     * request limit. A request that has the header and no key in its body is refused.
     *
     * @param jsonPointer an RFC 6901 pointer to a string or a whole number, such as {@code /id}. A body in which it
     *     leads into an array of several entries is refused.
     */
    public RouteBuilder keyPointer(String jsonPointer) {
        bodyKey = new BodyKey(jsonPointer);
        return this;
    }

    /**
     * Keeps this route's keys apart from those of every route without this name. A webhook, or a route whose key is
     * not in the gateway's key header, has its keys apart anyway; with a name, they stay its own if its path changes.
     */
    public RouteBuilder keySpace(String name) {
        require(name.matches("[\\w.-]{1,100}"), "A key space's name is 1 to 100 letters, digits, dots and dashes");
        keySpace = name;
        return this;
    }

    /**
     * Suits a sender that delivers an event again until it sees a 2xx. Call it first, and change what differs afterwards.
     *
     * <ul>
     *   <li>Only a 2xx is stored, for 7 days. A 3xx or a 4xx frees the key. A timeout's 408 or 499 puts it in doubt, as
     *       does any 5xx: the handler may have acted first.
     *   <li>A redelivery gets the status, and of the body only a short phrase such as {@code [accepted]}, because anyone
     *       who knows the event's ID can ask for it.
     *   <li>The key is required, and each path has its own keys.
     *   <li>Neither credentials nor the body are compared, since a redelivery may change both. A caller header
     *       still applies, because it may be all that tells two senders apart.
     * </ul>
     *
     * <p>The gateway checks no signature. The service must, and must refuse a forged delivery with a 4xx: a 2xx would
     * be stored, and the real event with that ID would never reach it.
     */
    public RouteBuilder webhook() {
        webhook = true;
        return retention(Duration.ofDays(7))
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

    @Override
    boolean sharesKeys() {
        return space().equals(KeySpace.SHARED);
    }

    RouteConfig plan(@Nullable Duration lease) {
        if (webhook) {
            // However the lists were changed, a failure that is in neither must not be stored: its event would be lost.
            int[] unlisted = IntStream.rangeClosed(200, 999)
                    .filter(status -> status < 300
                            ? rules.doubtfulStatuses().contains(status)
                            : !rules.declinedStatuses().contains(status))
                    .toArray();
            rules(changed -> changed.doubtfulStatuses(unlisted));
        }
        OnDoubt policy = policy();
        // It holds even with a resolver: that needs a retry's credentials, so each retry brings the policy with it.
        Operation.Builder<StoredResponse> operation = StoredResponse.operation(semel, rules)
                .retention(retention)
                .waitFor(duplicateWait)
                .settle(settle)
                .workTime(upstreamTimeout)
                .whenInDoubt(policy == OnDoubt.RERUN ? Doubt.rerun() : Doubt.hold());
        return new RouteConfig(
                path,
                methods,
                upstream,
                Objects.requireNonNullElse(preserveHost, !upstream.secure()),
                rules,
                bodyKey,
                space(),
                webhook,
                (lease == null ? operation : operation.lease(lease)).build(),
                policy,
                policy == OnDoubt.ASK ? resolverToAsk() : null,
                new RouteTimeouts(retention, duplicateWait, upstreamTimeout, settle));
    }

    private KeySpace space() {
        if (keySpace != null) {
            return new KeySpace.Named(keySpace);
        }
        if (webhook) {
            return new KeySpace.OfEachPath();
        }
        boolean ownKeys = bodyKey != null || !rules.keyHeader().equalsIgnoreCase(gatewayKeyHeader);
        return ownKeys ? new KeySpace.Named(path.toString()) : KeySpace.SHARED;
    }
}

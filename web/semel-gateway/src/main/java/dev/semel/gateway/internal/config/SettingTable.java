package dev.semel.gateway.internal.config;

import static dev.semel.gateway.internal.config.ConfigDescription.ranges;

import dev.semel.gateway.Gateway;
import dev.semel.gateway.OnDoubt;
import dev.semel.gateway.RouteBuilder;
import dev.semel.gateway.RouteSettings;
import dev.semel.gateway.internal.config.Setting.Scope;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.admission.BodyKey;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * Every setting of a gateway. From a row follow the YAML key, the flag, the {@code SEMEL_*} variable, the text in
 * {@code --help} and {@code --check}, the default, and the inheritance by routes. Rows are applied and shown in order.
 *
 * <p>To add a setting:
 *
 * <ol>
 *   <li>Add a row here, with {@link #gateway}, {@link #inherited} or {@link #route}.
 *   <li>Add a method that checks the value and calls {@code set}, to {@link Gateway.Builder}, {@link RouteSettings} or
 *       {@link RouteBuilder} respectively.
 *   <li>Read the value where it is needed, with {@link GatewayConfig#get} or {@link RouteConfig#get}. A route can read
 *       every setting, and {@code find} reads one that has no default.
 * </ol>
 *
 * <p>A setting that the servlet filter has too belongs in {@link HttpRules}, and its row is a {@link #rule}. Tests
 * require each setting in docs/configuration.md, and each flag in docs/cli.md. The store, the admin port and the log
 * are not parts of a gateway: {@code semel proxy} has its own flags for them.
 */
public final class SettingTable {
    private static final List<Setting<?>> ROWS = new ArrayList<>();
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** Allows for the buffers of a stalled stream, which are outside the budget. */
    private static final int BYTES_PER_CONNECTION = 256 * 1024;

    /** It comes first, so that a route's other settings change what it sets. */
    public static final Setting<Preset> PRESET =
            route("preset", SettingTable::readPreset).add();

    /** Empty for all methods. */
    public static final Setting<Set<String>> METHODS =
            route("methods", (route, input) -> route.methods(input.words())).addWithDefault(Set.of());

    public static final Setting<ServerUrl> UPSTREAM = inherited(
                    "upstream", (route, input) -> route.upstream(input.url()))
            .flag("URL", "The service, such as http://127.0.0.1:3000.")
            .shown("upstream", "%s")
            .add();

    public static final Setting<Boolean> PRESERVE_HOST = inherited(
                    "preserve-host", (route, input) -> route.preserveHost(input.bool()))
            .shown("upstream", route -> route.preservesHost() ? ", with the client's Host" : ", with its own Host")
            .add();

    public static final Setting<Duration> UPSTREAM_TIMEOUT = inherited(
                    "upstream-timeout", (route, input) -> route.upstreamTimeout(input.duration()))
            .flag("TIME", "How long the service has to answer.")
            .shown("upstream", ", within %s")
            .addWithDefault(Duration.ofSeconds(60));

    public static final Setting<BodyKey> KEY_POINTER = route(
                    "key-pointer", (route, input) -> route.keyPointer(input.text()))
            .add();

    public static final Setting<?> KEY_HEADER = rule("key-header", (rules, input) -> rules.keyHeader(input.text()))
            .flag(
                    "NAME",
                    "The header that carries the key. Default: "
                            + HttpRules.defaults().keyHeader())
            .shown("key", ConfigDescription::keySource)
            .add();

    public static final Setting<?> REQUIRE_KEY = rule("require-key", (rules, input) -> rules.requireKey(input.bool()))
            .switchFlag("Refuse a POST or PATCH that has no key.")
            .shown("key", route -> route.rules().requiresKey() ? ", required" : ", optional")
            .add();

    public static final Setting<KeySpace> KEY_SPACE = route("key-space", (route, input) -> route.keySpace(input.text()))
            .shown("key", "; key space: %s")
            .add();

    /** Its line of {@code --check} also shows the next three. */
    public static final Setting<?> CALLER_HEADER = rule("caller-header", SettingTable::readCallerHeader)
            .flag(
                    "NAME",
                    "Give each value of this header its own keys. Without it, a key answers only the credential that"
                            + " first used it.")
            .shown("caller", route -> ConfigDescription.caller(route.rules()))
            .add();

    public static final Setting<?> CREDENTIAL_HEADERS = rule(
                    "credential-headers", (rules, input) -> rules.credentialHeaders(input.words()))
            .listFlag(
                    "NAME",
                    "The headers by which the service knows its callers and tenants.%nDefault: all, except those"
                            + " that are known to change between tries")
            .add();

    public static final Setting<?> CREDENTIAL_COOKIES = rule(
                    "credential-cookies", (rules, input) -> rules.credentialCookies(input.words()))
            .listFlag(
                    "NAME",
                    "The cookies by which the service knows its callers. Then no other cookie counts, and of the"
                            + " headers only the --credential-headers, or else Authorization and X-API-Key.")
            .add();

    public static final Setting<?> FALLBACK_CREDENTIAL_HEADERS = rule(
                    "fallback-credential-headers", (rules, input) -> rules.fallbackCredentialHeaders(input.words()))
            .add();

    /** Its line of {@code --check} also shows the next three. */
    public static final Setting<?> COMPARE_QUERY = rule(
                    "compare-query", (rules, input) -> rules.compareQuery(input.bool()))
            .shown("compared", route -> ConfigDescription.compared(route.rules()))
            .add();

    public static final Setting<?> COMPARE_BODY = rule(
                    "compare-body", (rules, input) -> rules.compareBody(input.bool()))
            .add();

    public static final Setting<?> FINGERPRINT_HEADERS = rule(
                    "fingerprint-headers", (rules, input) -> rules.fingerprintHeaders(input.words()))
            .add();

    public static final Setting<?> IGNORED_MEMBERS = rule(
                    "ignored-members", (rules, input) -> rules.ignoredMembers(input.texts()))
            .add();

    public static final Setting<?> MAX_REQUEST_SIZE = rule(
                    "max-request-size", (rules, input) -> rules.maxRequestBytes(input.intSize()))
            .shown("request", route -> "up to " + route.rules().maxRequestBytes() + " bytes")
            .add();

    public static final Setting<Duration> WAIT = inherited("wait", (route, input) -> route.waitFor(input.duration()))
            .flag("TIME", "How long a duplicate waits for the first request to end.")
            .shown("request", "; duplicates wait %s")
            .addWithDefault(Duration.ZERO);

    /** Its line of {@code --check} also shows the next one. */
    public static final Setting<?> STORE_BODY = rule("store-body", (rules, input) -> rules.storeBody(input.bool()))
            .shown("stored", route -> ConfigDescription.stored(route.rules()))
            .add();

    public static final Setting<?> MAX_RESPONSE_SIZE = rule(
                    "max-response-size", (rules, input) -> rules.maxResponseBytes(input.intSize()))
            .add();

    public static final Setting<Duration> RETENTION = inherited(
                    "retention", (route, input) -> route.retention(input.duration()))
            .flag("TIME", "How long a response is replayed.")
            .shown("stored", ", for %s")
            .addWithDefault(Duration.ofHours(24));

    public static final Setting<?> DECLINED_STATUSES = rule("declined-statuses", SettingTable::readDeclinedStatuses)
            .shown("declined", route -> ranges(route.rules().declinedStatuses()))
            .add();

    public static final Setting<?> DECLINE_WITH_RETRY_AFTER = rule(
                    "decline-with-retry-after", (rules, input) -> rules.declineWithRetryAfter(input.bool()))
            .shown("declined", route -> route.rules().declinesWithRetryAfter() ? "; 503 with Retry-After" : "")
            .add();

    public static final Setting<?> DOUBTFUL_STATUSES = rule("doubtful-statuses", SettingTable::readDoubtfulStatuses)
            .shown("doubtful", route -> ranges(route.rules().doubtfulStatuses()))
            .add();

    public static final Setting<OnDoubt> ON_DOUBT = inherited(
                    "on-doubt", (route, input) -> route.onDoubt(input.choice(OnDoubt.values())))
            .flag(
                    "POLICY",
                    "For a retry of a request in doubt: hold, ask or rerun."
                            + "%nDefault: ask if there is a resolver, else hold")
            .shown("in doubt", "%s")
            .add();

    public static final Setting<ServerUrl> RESOLVER = inherited(
                    "resolver", (route, input) -> route.resolver(input.url()))
            .flag("URL", "Where to ask whether a request in doubt took effect.")
            .shown("in doubt", " %s")
            .add();

    public static final Setting<ResolverHeaders> RESOLVER_HEADER = inherited(
                    "resolver-header", (route, input) -> route.resolverHeaders(ResolverHeaders.parse(input.texts())))
            .repeatedFlag(
                    "'NAME: VALUE'", "A header for the resolver, such as the gateway's own credential. Repeatable.")
            .shown("in doubt", ConfigDescription::resolverHeaders)
            .add();

    public static final Setting<Boolean> RESOLVER_SWEEP = inherited(
                    "resolver-sweep", (route, input) -> route.resolverSweep(input.bool()))
            .switchFlag(
                    "Ask the resolver without waiting for a retry. It then gets no client's credentials, and must look up by Semel-Downstream-Key.")
            .shown("in doubt", route -> route.sweeps() ? ", also without a retry" : "")
            .add();

    public static final Setting<Duration> SETTLE = inherited("settle", (route, input) -> route.settle(input.duration()))
            .flag("TIME", "How long a request in doubt may still take effect.")
            .shown("in doubt", "; settles in %s")
            .addWithDefault(Duration.ofSeconds(30));

    public static final Setting<InetSocketAddress> LISTEN = gateway(
                    "listen",
                    (gateway, input) -> gateway.listen(
                            input.address().getHostString(), input.address().getPort()))
            .flag("HOST:PORT", "Where to listen. Port 0 takes any free one.")
            .addWithDefault(InetSocketAddress.createUnresolved("127.0.0.1", 8080));

    public static final Setting<Integer> MAX_CONNECTIONS = gateway(
                    "max-connections", (gateway, input) -> gateway.maxConnections(input.count()))
            .shown("limits", "%s connections")
            .addWithDefault((int) Math.min(10_000, HEAP_BYTES / BYTES_PER_CONNECTION));

    public static final Setting<Long> BUFFER_BUDGET = gateway(
                    "buffer-budget", (gateway, input) -> gateway.bufferBudget(input.size()))
            .shown("limits", ", %s bytes of buffers")
            .addWithDefault(HEAP_BYTES / 3);

    public static final Setting<Duration> CLIENT_TIMEOUT = gateway(
                    "client-timeout", (gateway, input) -> gateway.clientTimeout(input.duration()))
            .shown("timeouts", "client %s")
            .addWithDefault(Duration.ofSeconds(30));

    public static final Setting<Duration> KEEP_ALIVE = gateway(
                    "keep-alive", (gateway, input) -> gateway.keepAlive(input.duration()))
            .shown("timeouts", ", keep-alive %s")
            .addWithDefault(Duration.ofSeconds(75));

    public static final Setting<Duration> DRAIN_TIMEOUT = gateway(
                    "drain-timeout", (gateway, input) -> gateway.drainTimeout(input.duration()))
            .shown("timeouts", ", drain %s")
            .addWithDefault(Duration.ofSeconds(20));

    public static final Setting<TrustManagerFactory> TRUST =
            gateway("trust", (gateway, input) -> gateway.trust(input.file())).add();

    /** The next row reads the file. This one checks its name, so that an error is reported on the right line. */
    public static final Setting<?> TLS_KEY =
            gateway("tls-key", (gateway, input) -> input.file()).add();

    public static final Setting<KeyManagerFactory> TLS_CERTIFICATE = gateway(
                    "tls-certificate",
                    (gateway, input) -> gateway.tls(
                            input.file(), input.sibling(TLS_KEY).orElseThrow().file()))
            .add();

    /** A named group of settings for a route. */
    public enum Preset {
        WEBHOOK
    }

    private SettingTable() {}

    /** Returns the settings of these scopes, in the table's order. */
    public static List<Setting<?>> rows(Scope... scopes) {
        return ROWS.stream()
                .filter(row -> List.of(scopes).contains(row.scope()))
                .toList();
    }

    /** Starts the row of a setting that only the whole gateway has. */
    private static Setting.Builder gateway(String name, BiConsumer<Gateway.Builder, SettingInput> reader) {
        return new Setting.Builder(
                ROWS, name, Scope.GATEWAY, (builder, input) -> reader.accept((Gateway.Builder) builder, input));
    }

    /** Starts the row of a setting that routes inherit from the gateway, and may change. */
    private static Setting.Builder inherited(String name, BiConsumer<RouteSettings<?>, SettingInput> reader) {
        return new Setting.Builder(ROWS, name, Scope.INHERITED, reader);
    }

    /** Starts the row of a setting that only a route has. */
    private static Setting.Builder route(String name, BiConsumer<RouteBuilder, SettingInput> reader) {
        return new Setting.Builder(
                ROWS, name, Scope.ROUTE, (builder, input) -> reader.accept((RouteBuilder) builder, input));
    }

    /** Starts the row of an inherited setting whose value and default are in {@link HttpRules}. */
    private static Setting.Builder rule(String name, BiConsumer<HttpRules.Builder, SettingInput> reader) {
        return inherited(name, (route, input) -> route.rules(rules -> reader.accept(rules, input)));
    }

    private static void readPreset(RouteBuilder route, SettingInput input) {
        if (input.choice(Preset.values()) == Preset.WEBHOOK) {
            route.webhook();
        }
    }

    private static void readCallerHeader(HttpRules.Builder rules, SettingInput input) {
        if (input.text().equalsIgnoreCase("none")) {
            rules.noCallerHeader();
        } else {
            rules.callerHeader(input.text());
        }
    }

    /** A status that is added to one list is removed from the other, inherited list. */
    private static void readDeclinedStatuses(HttpRules.Builder rules, SettingInput input) {
        rules.doubtfulStatuses(without(rules.build().doubtfulStatuses(), input.statuses()));
        rules.declinedStatuses(input.statuses());
    }

    /** If both lists are written in one place, nothing is removed, so that a status in both is refused. */
    private static void readDoubtfulStatuses(HttpRules.Builder rules, SettingInput input) {
        if (input.sibling(DECLINED_STATUSES).isEmpty()) {
            rules.declinedStatuses(without(rules.build().declinedStatuses(), input.statuses()));
        }
        rules.doubtfulStatuses(input.statuses());
    }

    private static int[] without(Set<Integer> statuses, int[] removed) {
        return statuses.stream()
                .mapToInt(Integer::intValue)
                .filter(status -> Arrays.stream(removed).noneMatch(other -> other == status))
                .toArray();
    }
}

package dev.semel.cli.proxy;

import static dev.semel.cli.shell.Values.duration;
import static dev.semel.cli.shell.Values.truth;
import static dev.semel.cli.shell.Values.url;

import dev.semel.cli.config.ConfigEntry;
import dev.semel.cli.config.ConfigSection;
import dev.semel.cli.config.Numbers;
import dev.semel.cli.shell.Values;
import dev.semel.gateway.OnDoubt;
import dev.semel.gateway.RouteBuilder;
import dev.semel.gateway.RouteSettings;
import dev.semel.http.HttpRules;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The file's settings that a route can have, and the builder method behind each. */
final class RouteEntries {
    private static final String DECLINED = "declined-statuses";
    private static final String DOUBTFUL = "doubtful-statuses";

    /** Those that only a route has. */
    static final Set<String> OWN = Set.of("path", "methods", "preset", "key-pointer", "key-space");

    /** Those that the top of the file can set for all routes, in the order in which they are applied. */
    static final Map<String, BiConsumer<RouteSettings<?>, ConfigEntry>> INHERITED = inherited();

    private enum Preset {
        WEBHOOK(RouteBuilder::webhook);

        @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
        final Consumer<RouteBuilder> settings;

        Preset(Consumer<RouteBuilder> settings) {
            this.settings = settings;
        }
    }

    private RouteEntries() {}

    private static Map<String, BiConsumer<RouteSettings<?>, ConfigEntry>> inherited() {
        Map<String, BiConsumer<RouteSettings<?>, ConfigEntry>> all = new LinkedHashMap<>();
        all.put("upstream", (route, it) -> route.upstream(url(it.text())));
        all.put("upstream-timeout", (route, it) -> route.upstreamTimeout(duration(it.text())));
        all.put("preserve-host", (route, it) -> route.preserveHost(truth(it.text())));
        all.put("retention", (route, it) -> route.retention(duration(it.text())));
        all.put("wait", (route, it) -> route.waitFor(duration(it.text())));
        all.put("on-doubt", (route, it) -> route.onDoubt(Values.choice(it.text(), List.of(OnDoubt.values()))));
        all.put("resolver", (route, it) -> route.resolver(url(it.text())));
        all.put("settle", (route, it) -> route.settle(duration(it.text())));
        all.put("require-key", rule((rules, it) -> rules.requireKey(truth(it.text()))));
        all.put("caller-header", rule((rules, it) -> callerHeader(rules, it.text())));
        all.put("key-header", rule((rules, it) -> rules.keyHeader(it.text())));
        all.put("credential-headers", rule((rules, it) -> rules.credentialHeaders(it.words())));
        all.put("credential-cookies", rule((rules, it) -> rules.credentialCookies(it.words())));
        all.put("fallback-credential-headers", rule((rules, it) -> rules.fallbackCredentialHeaders(it.words())));
        all.put("fingerprint-headers", rule((rules, it) -> rules.fingerprintHeaders(it.words())));
        all.put(
                "ignored-members",
                rule((rules, it) -> rules.ignoredMembers(it.texts().toArray(String[]::new))));
        all.put("compare-query", rule((rules, it) -> rules.compareQuery(truth(it.text()))));
        all.put("compare-body", rule((rules, it) -> rules.compareBody(truth(it.text()))));
        all.put("store-body", rule((rules, it) -> rules.storeBody(truth(it.text()))));
        all.put(DECLINED, rule((rules, it) -> decline(rules, Numbers.statuses(it.words()))));
        all.put(DOUBTFUL, rule((rules, it) -> doubt(rules, Numbers.statuses(it.words()))));
        all.put("decline-with-retry-after", rule((rules, it) -> rules.declineWithRetryAfter(truth(it.text()))));
        all.put("max-request-size", rule((rules, it) -> rules.maxRequestBytes(Numbers.smallSize(it.text()))));
        all.put("max-response-size", rule((rules, it) -> rules.maxResponseBytes(Numbers.smallSize(it.text()))));
        return Collections.unmodifiableMap(all);
    }

    /** The preset comes first, wherever it is written, so that the other settings change it. */
    static void applyToRoute(ConfigSection section, RouteBuilder route) {
        use(
                section,
                "preset",
                it -> Values.choice(it.text(), List.of(Preset.values()))
                        .settings
                        .accept(route));
        use(section, "methods", it -> route.methods(it.words()));
        use(section, "key-pointer", it -> route.keyPointer(it.text()));
        use(section, "key-space", it -> route.keySpace(it.text()));
        Optional<ConfigEntry> header = section.get("key-header");
        if (header.isPresent() && section.get("key-pointer").isPresent()) {
            throw header.get().refusal("The key comes from key-header or from key-pointer. Keep one");
        }
        apply(section, route);
        if (section.get("caller-header").isEmpty()) {
            for (String name : List.of("credential-headers", "credential-cookies")) {
                use(section, name, it -> route.rules(RouteEntries::requireNoCallerHeader));
            }
        }
    }

    private static void requireNoCallerHeader(HttpRules.Builder rules) {
        if (rules.build().callerHeader().isPresent()) {
            throw new IllegalArgumentException("The inherited caller-header replaces the credential check. Give"
                    + " this route caller-header: none, or repeat the header's name to keep it");
        }
    }

    static void apply(ConfigSection section, RouteSettings<?> route) {
        INHERITED.forEach((name, change) -> use(section, name, it -> change.accept(route, it)));
        section.get(DECLINED)
                .ifPresent(declined -> use(
                        section,
                        DOUBTFUL,
                        doubtful -> HttpRules.builder()
                                .declinedStatuses(Numbers.statuses(declined.words()))
                                .doubtfulStatuses(Numbers.statuses(doubtful.words()))
                                .build()));
    }

    static void use(ConfigSection section, String name, Consumer<ConfigEntry> use) {
        section.get(name).ifPresent(setting -> setting.use(use));
    }

    static HttpRules.Builder callerHeader(HttpRules.Builder rules, String name) {
        return name.equalsIgnoreCase("none") ? rules.noCallerHeader() : rules.callerHeader(name);
    }

    private static BiConsumer<RouteSettings<?>, ConfigEntry> rule(BiConsumer<HttpRules.Builder, ConfigEntry> change) {
        return (route, setting) -> route.rules(rules -> change.accept(rules, setting));
    }

    /** A status that joins one list leaves the inherited other, here and below. Written in both, it is refused. */
    private static void decline(HttpRules.Builder rules, int[] statuses) {
        rules.doubtfulStatuses(without(rules.build().doubtfulStatuses(), statuses))
                .declinedStatuses(statuses);
    }

    private static void doubt(HttpRules.Builder rules, int[] statuses) {
        rules.declinedStatuses(without(rules.build().declinedStatuses(), statuses))
                .doubtfulStatuses(statuses);
    }

    private static int[] without(Set<Integer> list, int[] moved) {
        Set<Integer> gone = Arrays.stream(moved).boxed().collect(Collectors.toSet());
        return list.stream()
                .filter(status -> !gone.contains(status))
                .mapToInt(Integer::intValue)
                .toArray();
    }
}

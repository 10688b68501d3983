package dev.semel.gateway.internal.config;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.internal.DurationText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** Says, for a person, what a gateway's settings come to once every route has inherited its own. */
public final class ConfigDescription {
    private ConfigDescription() {}

    public static List<String> of(GatewayConfig settings, long budget) {
        List<String> lines = new ArrayList<>();
        lines.add("Listener %s://%s:%s".formatted(settings.scheme(), settings.host(), settings.port()));
        lines.add(row("limits", "%s connections, %s bytes of buffers", settings.maxConnections(), budget));
        lines.add(row(
                "timeouts",
                "client %s, keep-alive %s, drain %s",
                DurationText.format(settings.clientTimeout()),
                DurationText.format(settings.keepAlive()),
                DurationText.format(settings.drainTimeout())));
        List<RouteConfig> plans = settings.plans();
        for (RouteConfig plan : plans.subList(0, plans.size() - 1)) {
            String methods = plan.methods().isEmpty() ? "" : String.join(",", new TreeSet<>(plan.methods())) + " ";
            lines.add("Route " + methods + plan.path() + (plan.webhook() ? " (webhook)" : ""));
            lines.addAll(rows(plan));
        }
        lines.add("Every other request");
        lines.addAll(rows(plans.get(plans.size() - 1)));
        return List.copyOf(lines);
    }

    private static List<String> rows(RouteConfig plan) {
        HttpRules rules = plan.rules();
        RouteTimeouts timing = plan.timing();
        BodyKey bodyKey = plan.bodyKey();
        return List.of(
                row(
                        "upstream",
                        "%s, with %s Host, within %s",
                        plan.upstream(),
                        plan.preserveHost() ? "the client's" : "its own",
                        DurationText.format(timing.upstreamTimeout())),
                row(
                        "key",
                        "%s, %s; key space: %s",
                        bodyKey == null ? "header " + rules.keyHeader() : bodyKey.pointer() + " in the body",
                        rules.requiresKey() ? "required" : "optional",
                        plan.keySpace()),
                row(
                        "caller",
                        "%s",
                        rules.callerHeader().map(name -> "header " + name).orElse(credentials(rules))),
                row("compared", "%s", compared(rules)),
                row(
                        "request",
                        "up to %s bytes; duplicates wait %s",
                        rules.maxRequestBytes(),
                        DurationText.format(timing.duplicateWait())),
                row(
                        "stored",
                        "%s, for %s",
                        rules.storesBody() ? "up to " + rules.maxResponseBytes() + " bytes" : "no body",
                        DurationText.format(timing.retention())),
                row(
                        "declined",
                        "%s%s",
                        ranges(rules.declinedStatuses()),
                        rules.declinesWithRetryAfter() ? "; 503 with Retry-After" : ""),
                row("doubtful", "%s", ranges(rules.doubtfulStatuses())),
                row(
                        "in doubt",
                        "%s%s; settles in %s",
                        plan.onDoubt().name().toLowerCase(Locale.ROOT),
                        plan.resolver() == null ? "" : " " + plan.resolver(),
                        DurationText.format(timing.settle())));
    }

    private static String credentials(HttpRules rules) {
        if (!rules.declaresCredential()) {
            boolean cookies = rules.fallbackCredentialHeaders().stream().anyMatch("Cookie"::equalsIgnoreCase);
            return "every header" + (cookies ? " and cookie" : "") + ", except those that change between tries";
        }
        List<String> parts = new ArrayList<>(rules.credentialHeaders());
        rules.credentialCookies().ifPresent(names -> names.forEach(name -> parts.add("cookie " + name)));
        List<String> fallback = new ArrayList<>(rules.fallbackCredentialHeaders());
        fallback.removeIf(name -> rules.credentialCookies().isPresent() && name.equalsIgnoreCase("Cookie"));
        return "credential " + list(parts) + "; else " + list(fallback);
    }

    private static String compared(HttpRules rules) {
        List<String> parts = new ArrayList<>(List.of("method", "path"));
        if (rules.comparesQuery()) {
            parts.add("query");
        }
        parts.addAll(rules.fingerprintHeaders());
        if (rules.comparesBody()) {
            parts.add(rules.ignoredMembers().isEmpty() ? "body" : "body without " + list(rules.ignoredMembers()));
        }
        return list(parts);
    }

    private static String ranges(Set<Integer> statuses) {
        List<String> ranges = new ArrayList<>();
        for (int first : new TreeSet<>(statuses)) {
            if (!statuses.contains(first - 1)) {
                int last = first;
                while (statuses.contains(last + 1)) {
                    last++;
                }
                ranges.add(last == first ? "" + first : first + "-" + last);
            }
        }
        return list(ranges);
    }

    private static String list(Collection<String> items) {
        return items.isEmpty() ? "none" : String.join(", ", items);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    private static String row(String name, String format, Object... values) {
        return "  %-10s%s".formatted(name, format.formatted(values));
    }
}

package dev.semel.gateway.internal.config;

import dev.semel.gateway.internal.config.Setting.Scope;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.internal.DurationText;
import dev.semel.internal.Text;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Writes the output of {@code --check}: the settings of the listener and of each route, as the table shows them. */
public final class ConfigDescription {
    private ConfigDescription() {}

    public static List<String> of(GatewayConfig gateway) {
        List<String> lines = new ArrayList<>();
        lines.add("Listener " + gateway.scheme() + "://" + text(gateway.get(SettingTable.LISTEN)));
        addSettings(lines, gateway.defaultRoute(), Scope.GATEWAY);
        for (RouteConfig route : gateway.routes().subList(0, gateway.routes().size() - 1)) {
            String methods = route.methods().isEmpty() ? "" : String.join(",", new TreeSet<>(route.methods())) + " ";
            lines.add("Route " + methods + route.path() + (route.isWebhook() ? " (webhook)" : ""));
            addSettings(lines, route, Scope.INHERITED, Scope.ROUTE);
        }
        lines.add("Every other request");
        addSettings(lines, gateway.defaultRoute(), Scope.INHERITED, Scope.ROUTE);
        return List.copyOf(lines);
    }

    /** Returns a setting's value as a user would write it. */
    public static String text(Object value) {
        if (value instanceof Duration duration) {
            return DurationText.format(duration);
        }
        if (value instanceof InetSocketAddress address) {
            return address.getHostString() + ":" + address.getPort();
        }
        return value instanceof Enum<?> choice ? Text.kebabCase(choice) : value.toString();
    }

    private static void addSettings(List<String> lines, RouteConfig route, Scope... scopes) {
        Map<String, String> texts = new LinkedHashMap<>();
        for (Setting<?> setting : SettingTable.rows(scopes)) {
            Setting.Display display = setting.display();
            if (display != null) {
                texts.merge(display.line(), display.text().apply(setting, route), String::concat);
            }
        }
        texts.values().removeIf(String::isEmpty);
        texts.forEach((name, text) -> lines.add("  %-9s %s".formatted(name, text)));
    }

    static String keySource(RouteConfig route) {
        BodyKey bodyKey = route.find(SettingTable.KEY_POINTER);
        return bodyKey == null ? "header " + route.rules().keyHeader() : bodyKey.pointer() + " in the body";
    }

    static String resolverHeaders(RouteConfig route) {
        ResolverHeaders headers = route.get(SettingTable.RESOLVER_HEADER);
        return headers.isEmpty() ? "" : " with " + headers;
    }

    static String caller(HttpRules rules) {
        if (rules.callerHeader().isPresent()) {
            return "header " + rules.callerHeader().get();
        }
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

    static String compared(HttpRules rules) {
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

    static String stored(HttpRules rules) {
        return rules.storesBody() ? "up to " + rules.maxResponseBytes() + " bytes" : "no body";
    }

    static String ranges(Set<Integer> statuses) {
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
}

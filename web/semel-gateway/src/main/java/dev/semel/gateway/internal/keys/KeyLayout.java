package dev.semel.gateway.internal.keys;

import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RequestPaths;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.http.internal.setting.PathPattern;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/**
 * The {@link KeyScope} of each request. The store keeps {@link #text()}, so later versions must be able to parse it.
 *
 * @param rules the first that matches a request applies, and the last matches all
 */
record KeyLayout(List<Rule> rules) {

    /** @param methods empty for all */
    record Rule(PathPattern path, Set<String> methods, KeyScope scope) {

        boolean matches(String method) {
            return methods.isEmpty() || methods.contains(method);
        }
    }

    /** Leaves out the routes that make no difference to keys, so that adding one leaves the text as it was. */
    static KeyLayout of(List<RouteConfig> routes) {
        List<Rule> kept = new ArrayList<>();
        for (int i = routes.size() - 1; i >= 0; i--) {
            Rule rule = new Rule(routes.get(i).path(), routes.get(i).methods(), KeyScope.of(routes.get(i)));
            if (kept.isEmpty()
                    || kept.stream()
                            .anyMatch(later -> later.path.overlaps(rule.path) && !later.scope.equals(rule.scope))) {
                kept.add(0, rule);
            }
        }
        return new KeyLayout(List.copyOf(kept));
    }

    static KeyLayout parse(String text) {
        return new KeyLayout(new JsonArray(text)
                .stream().map(rule -> parse((JsonObject) rule)).toList());
    }

    private static Rule parse(JsonObject rule) {
        String space = rule.getString("space");
        return new Rule(
                new PathPattern(texts(rule.getJsonArray("segments")), rule.getBoolean("open")),
                Set.copyOf(texts(rule.getJsonArray("methods"))),
                new KeyScope(
                        rule.getString("key"),
                        space == null ? new KeySpace.OfEachPath() : new KeySpace.Named(space),
                        rule.getString("caller")));
    }

    private static List<String> texts(JsonArray array) {
        return array.stream().map(String.class::cast).toList();
    }

    String text() {
        JsonArray json = new JsonArray();
        for (Rule rule : rules) {
            json.add(new JsonObject()
                    .put("segments", rule.path.segments())
                    .put("open", rule.path.open())
                    .put("methods", List.copyOf(new TreeSet<>(rule.methods)))
                    .put("key", rule.scope.source())
                    .put("space", rule.scope.space() instanceof KeySpace.Named named ? named.name() : null)
                    .put("caller", rule.scope.callerHeader()));
        }
        return json.encode();
    }

    /** Returns the rule of the route that the router chooses for this request, if it does not refuse the request. */
    Rule find(String method, String path) {
        List<String> finest = RequestPaths.finestSegments(path);
        List<List<String>> interpretations = finest.contains(RequestPaths.PARENT)
                ? List.of(RequestPaths.withoutParents(finest))
                : List.of(finest, RequestPaths.segments(path));
        return rules.stream()
                .filter(rule -> rule.matches(method) && interpretations.stream().anyMatch(rule.path::matches))
                .findFirst()
                .orElseThrow();
    }

    /** Returns the rules that could apply to a request, when only the start of its path is known. */
    List<Rule> findAll(String method, String start) {
        PathPattern below = RequestPaths.startingWith(start);
        return rules.stream()
                .filter(rule -> rule.matches(method) && rule.path.overlaps(below))
                .toList();
    }

    /**
     * The settings of a route that decide which record a request has.
     *
     * @param source the key's header in lower case, or its JSON Pointer
     * @param callerHeader in lower case, or empty
     */
    record KeyScope(String source, KeySpace space, String callerHeader) {

        static KeyScope of(RouteConfig config) {
            BodyKey bodyKey = config.find(SettingTable.KEY_POINTER);
            return new KeyScope(
                    bodyKey == null ? config.rules().keyHeader().toLowerCase(Locale.ROOT) : bodyKey.pointer(),
                    config.keySpace(),
                    config.rules().callerHeader().orElse("").toLowerCase(Locale.ROOT));
        }

        /** Returns the scope at one path. Two results are equal if they give its requests the same records. */
        KeyScope at(String path) {
            return new KeyScope(source, new KeySpace.Named(space.nameAt(path)), callerHeader);
        }
    }
}

package dev.semel.gateway.internal.keys;

import dev.semel.gateway.internal.config.KeySpace;
import dev.semel.gateway.internal.config.RequestPaths;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.request.Router;
import dev.semel.http.internal.setting.PathPattern;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Which requests have which {@link KeyScope}. The store keeps its text, so the form of that must stay readable.
 *
 * @param rules the first that matches a request applies, and the last matches all
 */
record KeyLayout(List<Rule> rules) {

    /** @param methods empty for all */
    record Rule(PathPattern path, Set<String> methods, KeyScope scope) {

        boolean takes(String method) {
            return methods.isEmpty() || methods.contains(method);
        }
    }

    /** Leaves out the routes that make no difference to keys, so that adding one leaves the text as it was. */
    static KeyLayout of(List<RouteConfig> plans) {
        List<Rule> kept = new ArrayList<>();
        for (int i = plans.size() - 1; i >= 0; i--) {
            Rule rule = new Rule(plans.get(i).path(), plans.get(i).methods(), KeyScope.of(plans.get(i)));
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

    /** The rule of the route that {@link Router#find} chooses for a request that it does not refuse. */
    Rule find(String method, String path) {
        List<String> finest = RequestPaths.finestSegments(path);
        List<List<String>> readings = finest.contains(RequestPaths.PARENT)
                ? List.of(RequestPaths.withoutParents(finest))
                : List.of(finest, RequestPaths.segments(path));
        return rules.stream()
                .filter(rule -> rule.takes(method) && readings.stream().anyMatch(rule.path::matches))
                .findFirst()
                .orElseThrow();
    }

    /** The rules that could apply to a request of whose path only the start is known. */
    List<Rule> findAll(String method, String start) {
        List<String> whole = RequestPaths.finestSegments(start.substring(0, start.lastIndexOf('/') + 1));
        PathPattern below = new PathPattern(RequestPaths.withoutParents(whole), true);
        return rules.stream()
                .filter(rule -> rule.takes(method) && rule.path.overlaps(below))
                .toList();
    }
}

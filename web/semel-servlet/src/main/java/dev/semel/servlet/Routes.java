package dev.semel.servlet;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Finds the route of a path. */
final class Routes {

    /** A pattern as it was declared. Without a protection, it excludes its paths. */
    record Rule(PathPattern pattern, @Nullable Protection protection, boolean form) {}

    private record Entry(PathPattern pattern, Optional<Route> route) {}

    private final List<Entry> entries = new ArrayList<>();

    private final Route fallback;

    Routes(List<Rule> rules, Protection defaults, BiFunction<Protection, Boolean, Route> define) {
        for (Rule rule : rules) {
            Optional<Route> route = Optional.ofNullable(rule.protection()).map(it -> define.apply(it, rule.form()));
            entries.add(new Entry(rule.pattern(), route));
        }
        fallback = define.apply(defaults, false);
    }

    /** Empty if the path is excluded. */
    Optional<Route> find(String path) {
        for (Entry entry : entries) {
            if (entry.pattern().matches(path)) {
                return entry.route();
            }
        }
        return Optional.of(fallback);
    }

    /** The route of paths that fit no pattern. */
    Route fallback() {
        return fallback;
    }

    boolean hasForms() {
        return entries.stream().flatMap(entry -> entry.route().stream()).anyMatch(Route::isForm);
    }
}

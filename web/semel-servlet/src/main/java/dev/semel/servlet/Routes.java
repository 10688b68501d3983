package dev.semel.servlet;

import dev.semel.http.internal.setting.PathPattern;
import java.util.List;
import java.util.Optional;

/**
 * Finds the route of a path. The first pattern that matches is used.
 *
 * @param fallback the route of paths that match no pattern
 */
record Routes(List<Entry> entries, Route fallback) {
    /** A pattern and its route. Without a route, its paths are excluded. */
    record Entry(PathPattern pattern, Optional<Route> route) {}

    /** Returns the path's route, or empty if the path is excluded. */
    Optional<Route> find(String path) {
        for (Entry entry : entries) {
            if (entry.pattern().matches(path)) {
                return entry.route();
            }
        }
        return Optional.of(fallback);
    }
}

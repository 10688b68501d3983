package dev.semel.servlet.internal.exchange;

import dev.semel.http.internal.setting.PathPattern;
import java.util.List;
import java.util.Optional;

/**
 * Finds the route of a path. The first pattern that matches is used.
 *
 * @param fallback the route of paths that match no pattern
 */
public record Routes(List<Entry> entries, Route fallback) {
    /** A pattern and its route. Without a route, its paths are excluded. */
    public record Entry(PathPattern pattern, Optional<Route> route) {}

    /** Returns the path's route, or empty if the path is excluded. */
    public Optional<Route> find(String path) {
        for (Entry entry : entries) {
            if (entry.pattern().matches(path)) {
                return entry.route();
            }
        }
        return Optional.of(fallback);
    }
}

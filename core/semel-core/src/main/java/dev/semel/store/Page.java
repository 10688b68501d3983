package dev.semel.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a listing. A page may be short, or even empty, without being the last.
 *
 * @param next the cursor of the next page, in visible ASCII, or null after the last
 */
public record Page<T>(List<T> items, @Nullable String next) {
    /** Copies the items. */
    public Page {
        items = List.copyOf(items);
    }
}

package dev.semel.internal;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;

import dev.semel.store.StoreException;

/** How the stores refuse a bad request for a page. */
public final class Paging {
    public static final int MAX_LIMIT = 1000;

    private Paging() {}

    /** Throws a {@link StoreException} unless a page can have this many items. */
    public static void checkLimit(int limit) {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new StoreException(NOT_APPLIED, "A page holds 1 to 1,000 items, not " + limit);
        }
    }

    /** Returns the failure for a cursor that the listing did not issue. */
    public static StoreException badCursor() {
        return new StoreException(NOT_APPLIED, "The cursor is not from this listing. Start again without one.");
    }
}

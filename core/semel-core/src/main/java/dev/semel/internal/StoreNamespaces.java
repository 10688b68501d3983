package dev.semel.internal;

import dev.semel.store.Store;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;

/** The namespaces of the Semels that were built on each store, for an outbox, which is opened on a store alone. */
public final class StoreNamespaces {
    private static final Map<Store, Set<String>> NAMESPACES = new WeakHashMap<>();

    private StoreNamespaces() {}

    /** A Semel with this namespace has been built on the store. */
    public static synchronized void add(Store store, String namespace) {
        NAMESPACES.computeIfAbsent(store, unknown -> new TreeSet<>()).add(namespace);
    }

    /** Those that were added for this store. */
    public static synchronized Set<String> of(Store store) {
        return Set.copyOf(NAMESPACES.getOrDefault(store, Set.of()));
    }
}

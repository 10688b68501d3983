package dev.semel.id;

import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.util.UUID;

abstract class OnEveryStore {
    final String namespace = UUID.randomUUID().toString();
    private final Store store = MemoryStore.create();

    Store store() {
        return store;
    }
}

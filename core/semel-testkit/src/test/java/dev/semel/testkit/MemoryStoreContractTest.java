package dev.semel.testkit;

import dev.semel.store.MemoryStore;
import dev.semel.store.Store;

class MemoryStoreContractTest extends StoreContract {
    private final Store store = MemoryStore.create();

    @Override
    protected Store openStore() {
        return store;
    }
}

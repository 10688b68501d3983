package dev.semel.redis;

import dev.semel.store.Store;
import dev.semel.testing.Server;
import dev.semel.testkit.StoreContract;
import org.junit.jupiter.api.BeforeEach;

/** The contract on one of the shared servers, each test under a prefix of its own. */
abstract class ContractOn extends StoreContract {
    private final String prefix = Fixtures.newPrefix();
    private final Server server;
    private String url;

    ContractOn(Server server) {
        this.server = server;
    }

    @BeforeEach
    void findServer() {
        url = server.storeUrl();
    }

    @Override
    protected Store openStore() {
        return Fixtures.withLongTimeout(url).keyPrefix(prefix).build();
    }
}

package dev.semel.redis;

import dev.semel.testing.Server;

class ValkeyContractTest extends ContractOn {
    ValkeyContractTest() {
        super(Server.VALKEY);
    }
}

package dev.semel.redis;

import dev.semel.testing.Server;

class ClusterContractTest extends ContractOn {
    ClusterContractTest() {
        super(Server.REDIS_CLUSTER);
    }
}

package dev.semel.redis;

import dev.semel.testing.Server;

class RedisContractTest extends ContractOn {
    RedisContractTest() {
        super(Server.REDIS);
    }
}

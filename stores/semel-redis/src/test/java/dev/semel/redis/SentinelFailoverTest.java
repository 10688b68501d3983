package dev.semel.redis;

import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.failureOf;
import static dev.semel.redis.Fixtures.newClaim;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Real failovers by Sentinel, under load, with no option given. */
@Execution(ExecutionMode.CONCURRENT)
class SentinelFailoverTest {
    private final List<PrivateServer> servers = new ArrayList<>();
    private final PrivateServer primary = started(PrivateServer.start(Server.REDIS));

    @AfterEach
    void stop() {
        servers.forEach(PrivateServer::close);
    }

    @Test
    void aFailoverByAnOperatorWithTwoHealthyReplicasLosesNoAcknowledgedClaim() {
        PrivateServer sentinel = sentinelOf(replica(), replica());
        try (RedisStore store = open(sentinel);
                ClaimLoad load = new ClaimLoad(store, Fixtures::newClaim);
                Admin operator = new Admin(sentinel.port())) {
            load.awaitMore();

            eventually(() -> operator.send(CommandType.SENTINEL, "FAILOVER", "main"));
            sentinel.process().awaitLine("+convert-to-slave");
            load.awaitMore();

            assertThat(load.lost()).isZero();
        }
    }

    @Test
    void afterAReplicaAndThenThePrimaryAreKilledCallsGoOnAndNoAcknowledgedClaimIsLost() {
        PrivateServer first = replica();
        PrivateServer sentinel = sentinelOf(first, replica());
        try (RedisStore store = open(sentinel);
                ClaimLoad load = new ClaimLoad(store, Fixtures::newClaim)) {
            load.awaitMore();

            first.kill();
            load.awaitMore();
            primary.kill();
            load.awaitMore();

            assertThat(load.lost()).isZero();
        }
    }

    @Test
    void aSentinelWithoutAMajorityIsNotBelievedThatAReplicaIsDown() {
        PrivateServer replica = replica();
        PrivateServer sentinel = sentinelOf(replica);
        PrivateServer other = sentinelOf(replica);
        sentinel.process().awaitLine("+sentinel");

        // This is how a partition looks from the primary's side, while the other side promotes the replica.
        other.kill();
        replica.kill();
        sentinel.process().awaitLine("+sdown slave");

        try (RedisStore store = open(sentinel)) {
            assertThat(failureOf(store.claim(newClaim()))).hasMessageContaining("0 of the 1 replicas");
        }
    }

    private PrivateServer replica() {
        return started(PrivateServer.start(Server.REDIS, "--replicaof", "127.0.0.1", String.valueOf(primary.port())));
    }

    private PrivateServer sentinelOf(PrivateServer... replicas) {
        Fixtures.awaitReplicas(primary, replicas.length);
        PrivateServer sentinel = started(PrivateServer.sentinel(
                "sentinel monitor main 127.0.0.1 " + primary.port() + " 1",
                "sentinel down-after-milliseconds main 2000",
                "sentinel failover-timeout main 5000"));
        for (PrivateServer replica : replicas) {
            sentinel.process().awaitLine("+slave slave 127.0.0.1:" + replica.port());
        }
        // By default it takes ten seconds to notice that the old primary must be demoted.
        try (Admin admin = new Admin(sentinel.port())) {
            admin.send(CommandType.SENTINEL, "DEBUG", "INFO-PERIOD", 500, "PUBLISH-PERIOD", 300);
        }
        return sentinel;
    }

    private PrivateServer started(PrivateServer server) {
        servers.add(server);
        return server;
    }

    private static RedisStore open(PrivateServer sentinel) {
        return withLongTimeout("redis-sentinel://127.0.0.1:" + sentinel.port() + "#main")
                .timeout(Duration.ofSeconds(3))
                .build();
    }
}

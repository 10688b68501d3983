package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.RESOURCES;
import static dev.semel.redis.Fixtures.completionOf;
import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.failureOf;
import static dev.semel.redis.Fixtures.get;
import static dev.semel.redis.Fixtures.newClaim;
import static dev.semel.redis.Fixtures.rivalOf;
import static dev.semel.redis.Fixtures.url;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import dev.semel.testing.Ports;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A primary and its replica: acknowledgements, and failovers by Sentinel. */
@Execution(ExecutionMode.CONCURRENT)
class ReplicationTest {
    private final Write claim = newClaim();

    @AutoClose
    private PrivateServer primary;

    @AutoClose
    private PrivateServer replica;

    @BeforeEach
    void start() {
        primary = PrivateServer.start(Server.REDIS);
        replica = PrivateServer.start(Server.REDIS, "--replicaof", "127.0.0.1", String.valueOf(primary.port()));
        Fixtures.awaitReplicas(primary, 1);
    }

    @Test
    void aWriteThatNoReplicaAcknowledgesIsUnknownEvenWhenSentAgain() {
        try (RedisStore store = withLongTimeout(url(primary.port()) + "?replicas=1")
                        .timeout(Duration.ofMillis(1200))
                        .build();
                RedisStore otherNode = withLongTimeout(url(primary.port()) + "?replicas=1")
                        .timeout(Duration.ofMillis(1200))
                        .build()) {
            Write acknowledged = newClaim();
            eventually(() -> assertThat(get(store.claim(acknowledged))).isEmpty());
            replica.process().pause();

            eventually(() -> assertUnacknowledged(failureOf(store.claim(claim))));
            eventually(() -> assertUnacknowledged(failureOf(otherNode.claim(claim))));
            eventually(() -> assertUnacknowledged(failureOf(store.leases().acquire("a", 1, LONG))));
            eventually(() -> assertUnacknowledged(failureOf(store.counters().add("n", 1))));
            eventually(() -> assertThat(get(store.claim(rivalOf(acknowledged)))).isPresent());
            assertUnacknowledged(failureOf(store.replace(acknowledged.stamp(), completionOf(acknowledged, 300_000))));

            replica.process().resume();
            eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?replicas=0", "?assume-durable=true"})
    void withoutAskingAWriteWaitsForTheReplicaAndSoDoesAReplayOfIt(String options) {
        try (RedisStore store = hasty(url(primary.port()) + options);
                RedisStore otherNode = hasty(url(primary.port()) + options)) {
            eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
            replica.process().pause();

            assertThat(failureOf(store.replace(claim.stamp(), completionOf(claim, 10)))
                            .kind())
                    .isEqualTo(UNKNOWN);
            eventually(() -> assertUnacknowledged(failureOf(otherNode.claim(rivalOf(claim)))));

            replica.process().resume();
            eventually(() -> assertThat(
                            get(otherNode.claim(rivalOf(claim))).orElseThrow().completed())
                    .isTrue());
        }
    }

    @Test
    void aUserWhoMayNotAskAboutReplicasStillWaitsForThem() {
        try (Admin admin = new Admin(primary.port())) {
            admin.send(CommandType.ACL, "SETUSER", "app", "on", ">secret", "~*", "+@all", "-@dangerous");
        }
        try (RedisStore store = hasty("redis://app:secret@127.0.0.1:" + primary.port() + "?assume-durable=true")) {
            replica.process().pause();

            eventually(() -> assertUnacknowledged(failureOf(store.claim(claim))));
        }
    }

    @Test
    void aPrimaryWhoseReplicaWasPromotedByHandTakesNoMoreWritesUntilThatOneIsShutDown() {
        assertStopsAfterPromotion("0 of the 1 replicas");
    }

    @Test
    void aReplicaWithPriorityZeroDoesNotStandInForOneThatWasPromoted() {
        try (PrivateServer backup = PrivateServer.start(
                Server.REDIS, "--replicaof", "127.0.0.1", String.valueOf(primary.port()), "--replica-priority", "0")) {
            Fixtures.awaitReplicas(primary, 2);

            assertStopsAfterPromotion("1 of the 2 replicas");
        }
    }

    @Test
    void aNewReplicaTakesThePlaceOfOneThatLeft() {
        try (RedisStore store = hasty(url(primary.port()));
                Admin left = new Admin(replica.port())) {
            left.redis.replicaofNoOne();

            try (PrivateServer next =
                    PrivateServer.start(Server.REDIS, "--replicaof", "127.0.0.1", String.valueOf(primary.port()))) {
                eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
            }
        }
    }

    private void assertStopsAfterPromotion(String refusal) {
        try (RedisStore store = hasty(url(primary.port()));
                Admin promoted = new Admin(replica.port());
                Admin deposed = new Admin(primary.port())) {
            promoted.redis.replicaofNoOne();

            // Long enough for the store to have forgotten a replica that is gone.
            long checks = checksOf(deposed);
            while (checksOf(deposed) < checks + 5) {
                failureOf(store.claim(newClaim()));
                LockSupport.parkNanos(20_000_000);
            }
            eventually(() -> assertThat(failureOf(store.claim(claim)))
                    .hasMessageContaining(refusal)
                    .returns(NOT_APPLIED, StoreException::kind));

            replica.kill();
            eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
        }
    }

    @Test
    void aReplicaThatDoesNotKnowTheUserStopsCountingOnceItIsShutDown() {
        try (Admin admin = new Admin(primary.port())) {
            admin.send(CommandType.ACL, "SETUSER", "app", "on", ">secret", "~*", "+@all");
        }
        try (RedisStore store = hasty("redis://app:secret@127.0.0.1:" + primary.port())) {
            replica.kill();

            eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
        }
    }

    @Test
    void aReplicaWithPriorityZeroMayLeaveAndKeepRunning() {
        try (Admin retired = new Admin(replica.port())) {
            retired.redis.configSet("replica-priority", "0");
            try (RedisStore store = hasty(url(primary.port()))) {
                retired.redis.replicaofNoOne();

                eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
            }
        }
    }

    @Test
    void aUserWhoMayNotAskAboutReplicasGoesOnOnceSentinelFindsOneDown() {
        try (Admin admin = new Admin(primary.port())) {
            admin.send(CommandType.ACL, "SETUSER", "app", "on", ">secret", "~*", "+@all", "-@dangerous");
        }
        try (PrivateServer sentinel = sentinel("sentinel down-after-milliseconds main 2000");
                RedisStore store = hasty(
                        "redis-sentinel://app:secret@127.0.0.1:" + sentinel.port() + "?assume-durable=true#main")) {
            replica.kill();

            eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
        }
    }

    @Test
    void aReplicaThatCanLoseWritesIsRefusedUnlessItCannotBePromoted() {
        try (Admin admin = new Admin(replica.port())) {
            admin.redis.configSet("appendfsync", "everysec");
            eventually(() -> assertThatExceptionOfType(StoreException.class)
                    .isThrownBy(
                            () -> withLongTimeout(url(primary.port())).build().close())
                    .withMessageContainingAll(":" + replica.port(), "appendfsync always", "replica-priority 0"));

            admin.redis.configSet("replica-priority", "0");
            try (RedisStore store = withLongTimeout(url(primary.port())).build()) {
                assertThat(get(store.claim(claim))).isEmpty();
            }
        }
    }

    @Test
    void aStoreThatIsDeclaredLossyWaitsForNoReplica() {
        try (RedisStore store =
                withLongTimeout(url(primary.port()) + "?allow-loss=true").build()) {
            replica.process().pause();

            assertThat(get(store.claim(claim))).isEmpty();
        }
    }

    @Test
    void anOutsideStepDoesNotRunWhileNoReplicaHasTheNoteThatItBegan() {
        Step.Outside<String> charge = Step.outside("charge", Codec.string());
        try (RedisStore store = withLongTimeout(url(primary.port()) + "?replicas=1")
                        .timeout(Duration.ofMillis(1200))
                        .build();
                Semel semel = Semel.builder(store)
                        .storeTimeout(Duration.ofMillis(1500))
                        .build()) {
            SteppedOperation<String> checkout =
                    semel.stepped("checkout", Codec.string()).steps(charge).build();
            AtomicInteger attempts = new AtomicInteger();
            AtomicInteger charges = new AtomicInteger();

            eventually(() -> {
                checkout.tryRun(Call.of("order " + System.nanoTime()), steps -> {
                    attempts.incrementAndGet();
                    replica.process().pause();
                    try {
                        return steps.run(charge, attempt -> "receipt " + charges.incrementAndGet());
                    } finally {
                        replica.process().resume();
                    }
                });
                assertThat(attempts).hasValue(1);
            });

            assertThat(charges).hasValue(0);
        }
    }

    @Test
    void anAcknowledgedWriteIsOneRoundTrip() {
        try (Relay relay = Relay.to("127.0.0.1", primary.port());
                RedisStore store =
                        withLongTimeout(url(relay.port())).waitForReplicas(1).build();
                Admin copy = new Admin(replica.port())) {
            assertThat(get(store.claim(claim))).isEmpty();
            assertThat(copy.redis.keys("*:r:*")).hasSize(1);

            // A check of the server's settings may fall into one try.
            eventually(() -> {
                relay.resetRoundTrips();
                get(store.claim(newClaim()));
                assertThat(relay.roundTrips()).isOne();
            });
        }
    }

    @Test
    void aReplicaIsRefusedAtStartUp() {
        assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> withLongTimeout(url(replica.port())).build())
                .withMessageContaining("is a replica");
    }

    @Test
    void whenThePrimaryIsKilledTheStoreFindsAcknowledgedRecordsOnItsSuccessor() {
        try (PrivateServer sentinel = sentinel("sentinel down-after-milliseconds main 1000");
                RedisStore store = withLongTimeout(sentinelUrl(sentinel, "main"))
                        .waitForReplicas(1)
                        .build();
                RedisStore afterwards =
                        withLongTimeout(sentinelUrl(sentinel, "main")).build()) {
            Write completion = completionOf(claim, 200);
            get(store.claim(claim));
            assertThat(get(store.replace(claim.stamp(), completion))).isTrue();

            primary.kill();

            // The successor has no replica of its own, so it serves replays and refuses the rest.
            eventually(() -> assertThat(
                            get(store.claim(rivalOf(claim))).orElseThrow().payload())
                    .isEqualTo(completion.payload()));
            eventually(() -> assertThat(get(afterwards.claim(newClaim()))).isEmpty());
        }
    }

    @Test
    void theStoreLeavesADeposedPrimaryThatStillTakesWrites() {
        try (PrivateServer sentinel = sentinel("requirepass secret");
                RedisStore store = withLongTimeout(
                                sentinelUrl(sentinel, "main").replace("#", "?sentinel-password=secret#"))
                        .build();
                RedisClient operator = RedisClient.create(RESOURCES);
                Admin successor = new Admin(replica.port());
                Admin deposed = new Admin(primary.port())) {
            var commands = operator.connectSentinel(RedisURI.create("redis://:secret@127.0.0.1:" + sentinel.port()))
                    .sync();
            successor.redis.replicaofNoOne();

            // Unlike a failover, this never tells the old primary.
            commands.remove("main");
            commands.monitor("main", "127.0.0.1", replica.port(), 1);

            eventually(() -> {
                get(store.counters().add("n", 1));
                assertThat(successor.redis.exists("semel:{0}:c:n")).isOne();
            });
            assertThat(deposed.redis.info("replication")).contains("role:master");
        }
    }

    @Test
    void aNameThatTheSentinelDoesNotKnowIsRefused() {
        try (PrivateServer sentinel = sentinel("")) {
            assertThatExceptionOfType(StoreException.class)
                    .isThrownBy(() ->
                            withLongTimeout(sentinelUrl(sentinel, "other")).build())
                    .withMessageContaining("no primary named other");
        }
    }

    private static RedisStore hasty(String url) {
        return withLongTimeout(url).timeout(Duration.ofMillis(1200)).build();
    }

    private static long checksOf(Admin admin) {
        Matcher calls = Pattern.compile("cmdstat_config\\|get:calls=(\\d+)").matcher(admin.redis.info("commandstats"));
        assertThat(calls.find()).isTrue();
        return Long.parseLong(calls.group(1));
    }

    private PrivateServer sentinel(String setting) {
        PrivateServer sentinel = PrivateServer.sentinel(
                "sentinel monitor main 127.0.0.1 " + primary.port() + " 1",
                "sentinel failover-timeout main 5000",
                setting);
        sentinel.process().awaitLine("+slave");
        return sentinel;
    }

    /** The first Sentinel in it is down. */
    private static String sentinelUrl(PrivateServer sentinel, String name) {
        return "redis-sentinel://127.0.0.1:" + Ports.free() + ",127.0.0.1:" + sentinel.port() + "#" + name;
    }

    private static void assertUnacknowledged(StoreException failure) {
        assertThat(failure).hasMessageContaining("too few replicas").returns(UNKNOWN, StoreException::kind);
    }
}

package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.bytes;
import static dev.semel.redis.Fixtures.completionOf;
import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.get;
import static dev.semel.redis.Fixtures.newPrefix;
import static dev.semel.redis.Fixtures.rivalOf;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import dev.semel.testing.Ports;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import io.lettuce.core.MigrateArgs;
import io.lettuce.core.Range;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** A cluster of two primaries that changes under the store. It is slow to form, so the destructive tests come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
    private static final int HALF = SlotHash.SLOT_COUNT / 2;
    private static final List<Node> NODES = new ArrayList<>();

    private static Node low;
    private static Node high;
    private static Node standby;

    private final String prefix = newPrefix();
    private final KeyLayout layout = new KeyLayout(prefix, KeyLayout.CLUSTER_SHARDS);

    @AutoClose
    private final RedisStore store = builder().build();

    private record Node(PrivateServer server, Admin admin, String id, int busPort) {
        void meet(Node other) {
            admin.send(CommandType.CLUSTER, "MEET", "127.0.0.1", other.server.port(), other.busPort);
        }
    }

    @BeforeAll
    @SuppressWarnings("unchecked")
    static void form() {
        low = startNode();
        high = startNode();
        standby = startNode();
        low.admin.redis.clusterAddSlotsRange(Range.create(0, HALF - 1));
        high.admin.redis.clusterAddSlotsRange(Range.create(HALF, SlotHash.SLOT_COUNT - 1));
        low.meet(high);
        standby.meet(high);
        standby.meet(low);
        eventually(() -> standby.admin.redis.clusterReplicate(high.id));
        eventually(() -> assertThat(NODES)
                .allMatch(node -> node.admin.redis.clusterInfo().contains("cluster_state:ok")));
        Fixtures.awaitReplicas(high.server, 1);
        eventually(() -> assertThat(NODES)
                .allMatch(node -> node.admin.redis.clusterNodes().contains("slave " + high.id)));
    }

    @AfterAll
    static void dissolve() {
        for (Node node : NODES) {
            node.admin.close();
            node.server.close();
        }
    }

    @Test
    void bracesInKeysDoNotSteerRecordsToOneNode() {
        IntStream.range(0, 200)
                .mapToObj(i -> RecordId.of(("0123456789abcdef{same}" + i).getBytes(UTF_8)))
                .forEach(id -> get(store.claim(new Write(id, 1, false, LONG, bytes(0), bytes(0)))));

        assertThat(List.of(low, high))
                .allSatisfy(node ->
                        assertThat(node.admin.redis.keys(prefix + "*:r:*")).hasSizeBetween(70, 130));
    }

    @Test
    void anEvictingPrimaryIsRefusedThoughTheUrlNamesAnother() {
        high.admin.redis.configSet("maxmemory-policy", "allkeys-lru");
        try {
            assertThatExceptionOfType(StoreException.class)
                    .isThrownBy(() -> builder().build())
                    .withMessageContainingAll(":" + high.server.port(), "allkeys-lru");
        } finally {
            high.admin.redis.configSet("maxmemory-policy", "noeviction");
        }
    }

    @Test
    void aPrimaryOrAReplicaThatCanLoseWritesIsRefusedThoughTheUrlNamesAnother() {
        for (Node node : List.of(high, standby)) {
            node.admin.redis.configSet("appendfsync", "everysec");
            try {
                eventually(() -> assertThatExceptionOfType(StoreException.class)
                        .isThrownBy(() -> builder().build().close())
                        .withMessageContainingAll(":" + node.server.port(), "appendfsync always"));
            } finally {
                node.admin.redis.configSet("appendfsync", "always");
            }
        }
    }

    @Test
    @Order(Integer.MAX_VALUE - 1)
    void aForcedFailoverUnderLoadLosesNoAcknowledgedClaim() {
        try (RedisStore loaded = builder().timeout(Duration.ofSeconds(3)).build();
                ClaimLoad load = new ClaimLoad(loaded, () -> claimOn(KeyLayout.CLUSTER_SHARDS - 1))) {
            load.awaitMore();

            // Forced, so that the old primary goes on taking writes until it hears of it.
            standby.admin.redis.clusterFailover(true);
            Node deposed = high;
            high = standby;
            standby = deposed;
            eventually(() -> assertThat(standby.admin.redis.info("replication"))
                    .contains("role:slave", "master_link_status:up"));
            load.awaitMore();

            assertThat(load.lost()).isZero();
        }
    }

    @Test
    void aLargeResultWaitsWhileItsSlotMovesAndIsThenStored() {
        Write claim = claimOn(4);
        Write completion = completionOf(claim, 300_000);
        int slot = layout.slotOf(4);
        get(store.claim(claim));
        low.admin.redis.configResetstat();
        high.admin.redis.clusterSetSlotImporting(slot, low.id);
        low.admin.redis.clusterSetSlotMigrating(slot, high.id);

        var completed = store.replace(claim.stamp(), completion);
        eventually(() -> assertThat(low.admin.redis.info("errorstats")).contains("errorstat_ASK"));
        migrate(low.admin.redis.clusterGetKeysInSlot(slot, 1000));
        high.admin.redis.clusterSetSlotNode(slot, high.id);
        low.admin.redis.clusterSetSlotNode(slot, high.id);

        assertThat(get(completed)).isTrue();
        assertThat(get(store.read(claim.id())).orElseThrow().payload()).isEqualTo(completion.payload());
    }

    @Test
    void aDuplicateWaitsWhileItsSlotMovesAndThenFindsTheRecord() {
        Write claim = claimOn(3);
        int slot = layout.slotOf(3);
        get(store.claim(claim));
        low.admin.redis.configResetstat();
        high.admin.redis.clusterSetSlotImporting(slot, low.id);
        low.admin.redis.clusterSetSlotMigrating(slot, high.id);
        migrate(List.of(Admin.text(layout.record(3, claim.id().bytes()))));

        var duplicate = store.claim(rivalOf(claim)).toCompletableFuture();
        eventually(() -> assertThat(low.admin.redis.info("errorstats")).containsPattern("errorstat_(TRYAGAIN|ASK)"));
        assertThat(duplicate).isNotDone();

        migrate(low.admin.redis.clusterGetKeysInSlot(slot, 1000));
        high.admin.redis.clusterSetSlotNode(slot, high.id);
        low.admin.redis.clusterSetSlotNode(slot, high.id);

        assertThat(get(duplicate).orElseThrow().stamp()).isEqualTo(claim.stamp());
        assertThat(get(store.listUnfinished(null, 10)).items()).hasSize(1);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void theStoreFollowsAFailoverAwayFromAFrozenPrimary() {
        Write claim = claimOn(KeyLayout.CLUSTER_SHARDS - 1);
        try (RedisStore careful = builder().waitForReplicas(1).build();
                RedisStore hasty = builder().timeout(Duration.ofMillis(500)).build()) {
            eventually(() -> assertThat(get(careful.claim(claim))).isEmpty());

            high.server.process().pause();
            standby.admin.redis.clusterFailover(false, true);

            eventually(() -> assertThat(
                            get(hasty.claim(rivalOf(claim))).orElseThrow().stamp())
                    .isEqualTo(claim.stamp()));
        }
    }

    private RedisStore.Builder builder() {
        return withLongTimeout("redis-cluster://127.0.0.1:" + low.server.port()).keyPrefix(prefix);
    }

    private Write claimOn(int shard) {
        return Stream.generate(Fixtures::newClaim)
                .filter(claim -> layout.shardOf(claim.id().bytes()) == shard)
                .findFirst()
                .orElseThrow();
    }

    private static void migrate(List<String> keys) {
        low.admin.redis.migrate("127.0.0.1", high.server.port(), 0, 30_000, MigrateArgs.Builder.keys(keys));
    }

    private static Node startNode() {
        int busPort = Ports.free();
        PrivateServer server = PrivateServer.start(
                Server.REDIS, "--cluster-enabled", "yes", "--cluster-port", String.valueOf(busPort));
        Admin admin = new Admin(server.port());
        Node node = new Node(server, admin, admin.redis.clusterMyId(), busPort);
        NODES.add(node);
        return node;
    }
}

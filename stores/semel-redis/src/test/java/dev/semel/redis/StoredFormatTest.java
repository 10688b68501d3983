package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.bytes;
import static dev.semel.redis.Fixtures.completionOf;
import static dev.semel.redis.Fixtures.failureOf;
import static dev.semel.redis.Fixtures.get;
import static dev.semel.redis.Fixtures.newClaim;
import static dev.semel.redis.Fixtures.newPrefix;
import static dev.semel.redis.Fixtures.rivalOf;
import static dev.semel.redis.Fixtures.url;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.store.Edit;
import dev.semel.store.HistoryEntry;
import dev.semel.store.LeaseStore;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.time.Duration;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The keys and values in Redis. Data outlives releases, so the literals here must stay readable for good. */
class StoredFormatTest {
    private static final RecordId ID = RecordId.of("0123456789abcdef{key}".getBytes(UTF_8));

    private final String prefix = newPrefix();
    private final String recordKey = prefix + "{0}:r:0123456789abcdef{key}";
    private final String indexKey = prefix + "{0}:u";
    private final Write claim = new Write(ID, 7, false, LONG, bytes(3), bytes(0));

    @AutoClose
    private Admin admin;

    @AutoClose
    private RedisStore store;

    @BeforeEach
    void connect() {
        admin = new Admin(Server.REDIS.port());
        store = open();
    }

    @Test
    void valuesOfTheFirstFormatAreRead() {
        admin.redis.set(recordKey, hex("01 00000000000003e8 00000000000007d0 00 fffffffffffffffe 0002 6869 706179"));
        admin.redis.zadd(indexKey, 0, hex("00000000000007d0") + "0123456789abcdef{key}");
        admin.redis.hset(
                prefix + "{0}:l:lock",
                Map.of("format", "1", "holder", "-3", "deadline", "1", "token", "8", "mark", "0000000000000000042"));
        admin.redis.hset(prefix + "{0}:c:n", Map.of("format", "1", "value", "41"));

        assertThat(get(store.read(ID)).orElseThrow())
                .usingRecursiveComparison()
                .ignoringFields("readAt")
                .isEqualTo(new StoredRecord(ID, -2, false, 1000, 2000, 0, "hi".getBytes(UTF_8), "pay".getBytes(UTF_8)));
        assertThat(get(store.listUnfinished(null, 10)).items())
                .map(StoredRecord::id)
                .containsExactly(ID);
        assertThat(get(store.leases().acquire("lock", -3, LONG))).contains(new LeaseStore.Grant(8, 42));
        assertThat(get(store.counters().add("n", 1))).isEqualTo(42);
        assertThat(admin.redis.get(prefix + "{0}:layout")).isEqualTo("format=1 shards=1");
    }

    @Test
    void aHistoryEntryIsInTheFirstFormatAndAPurgeLeavesNothing() {
        String record = hex("0015") + "0123456789abcdef{key}";
        String id = hex("8000000000000007");

        get(store.history().add(new HistoryEntry(7, ID, 1000, Duration.ofSeconds(1), "hi".getBytes(UTF_8))));

        assertThat(admin.redis.hgetall(prefix + "{0}:h"))
                .isEqualTo(Map.of(id, hex("01 00000000000003e8 00000000000003e8") + record + "hi"));
        assertThat(admin.redis.zrange(prefix + "{0}:i", 0, -1))
                .containsExactly(
                        "r" + record + hex("00000000000003e8") + id,
                        "t" + hex("00000000000003e8") + id,
                        "x" + hex("00000000000007d0") + id);
        assertThat(get(store.history().purge(10))).isOne();
        assertThat(admin.redis.exists(prefix + "{0}:h", prefix + "{0}:i")).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"REDIS", "VALKEY"})
    void aLargeResultWhoseDeadlineHasPassedLeavesNothing(Server server) {
        try (RedisStore on =
                withLongTimeout(server.storeUrl()).keyPrefix(prefix).build()) {
            get(on.claim(claim));

            assertThat(get(on.replace(7, new Write(ID, 8, true, Duration.ZERO, bytes(3), bytes(300_000)))))
                    .isTrue();

            assertThat(get(on.claim(claim))).isEmpty();
        }
    }

    @Test
    void anEditChangesNothingIfItsEntryCannotBeStored() {
        get(store.claim(claim));
        admin.redis.set(prefix + "{0}:i", "foreign");

        failureOf(store.edit(
                Edit.remove(ID, claim.stamp()).withHistory(new HistoryEntry(7, ID, HistoryEntry.NOW, LONG, bytes(1)))));

        assertThat(get(store.read(ID))).isPresent();
    }

    @Test
    void everyWayToACompletedRecordGivesItATimeToLive() {
        get(store.claim(new Write(ID, 1, true, LONG, bytes(3), bytes(3))));
        StoredRecord record = get(store.read(ID)).orElseThrow();
        assertThat(admin.redis.pexpiretime(recordKey)).isEqualTo(record.deadline());

        assertThat(get(store.edit(Edit.overwrite(1, new Write(ID, 2, true, null, bytes(3), null)))))
                .isTrue();
        assertThat(admin.redis.pexpiretime(recordKey)).isEqualTo(record.deadline());

        admin.redis.del(recordKey);
        get(store.putIfAbsent(List.of(record)));
        assertThat(admin.redis.pexpiretime(recordKey)).isEqualTo(record.deadline());
        assertThat(admin.redis.exists(indexKey)).isZero();
    }

    @Test
    void aClusterKeepsItsKeysWhereTheyAre() {
        KeyLayout layout = new KeyLayout("semel:", KeyLayout.CLUSTER_SHARDS);

        assertThat(Admin.text(layout.record(layout.shardOf(ID.bytes()), ID.bytes())))
                .isEqualTo("semel:{0}:r:0123456789abcdef{key}");
        assertThat(Admin.text(layout.lease("lock"))).isEqualTo("semel:{153}:l:lock");
        assertThat(IntStream.range(0, 64)).allMatch(shard -> layout.slotOf(shard) / 256 == shard);
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAlone() {
        get(store.claim(claim));
        long token = get(store.leases().acquire("lock", 1, LONG)).orElseThrow().token();
        get(store.counters().add("n", 1));
        admin.redis.setrange(recordKey, 0, "\2");
        admin.redis.hset(prefix + "{0}:l:lock", "format", "2");
        admin.redis.hset(prefix + "{0}:c:n", "format", "2");
        String stored = admin.redis.get(recordKey);

        assertThat(List.of(
                        store.claim(rivalOf(claim)),
                        store.replace(claim.stamp(), completionOf(claim, 1)),
                        store.remove(ID, claim.stamp()),
                        store.read(ID),
                        store.listUnfinished(null, 10),
                        store.leases().renew("lock", 1, token, LONG, 0),
                        store.counters().add("n", 1)))
                .allSatisfy(call -> assertThat(failureOf(call))
                        .hasMessageContaining("Upgrade Semel")
                        .returns(NOT_APPLIED, StoreException::kind));

        assertThat(admin.redis.get(recordKey)).isEqualTo(stored);
        assertThat(admin.redis.zcard(indexKey)).isOne();
    }

    @Test
    void aValueThatIsCutShortInItsHeaderIsRefusedAsUnreadable() {
        get(store.claim(claim));
        admin.redis.set(recordKey, admin.redis.getrange(recordKey, 0, -2));

        assertThat(failureOf(store.read(ID))).hasMessageContaining("format").returns(NOT_APPLIED, StoreException::kind);
    }

    @Test
    void aForeignValueUnderARecordsKeyFailsOnlyItsOwnCall() {
        admin.redis.lpush(recordKey, "foreign");
        List<Write> claims = IntStream.range(0, 50)
                .mapToObj(i -> i % 2 == 0 ? newClaim() : claim)
                .toList();

        var found = claims.stream().map(store::claim).toList();

        for (int i = 0; i < found.size(); i += 2) {
            assertThat(get(found.get(i))).isEmpty();
            assertThat(failureOf(found.get(i + 1)).kind()).isEqualTo(NOT_APPLIED);
        }
    }

    @Test
    void dataInAnotherLayoutIsRefusedAtStartUp() {
        admin.redis.set(prefix + "{0}:layout", "format=1 shards=64");

        assertThatExceptionOfType(StoreException.class)
                .isThrownBy(this::open)
                .withMessageContaining("another key prefix");
    }

    @Test
    void onlyACompletedRecordHasATimeToLiveAndItLeavesTheIndex() {
        get(store.claim(claim));
        assertThat(admin.redis.pttl(recordKey)).isEqualTo(-1);

        get(store.replace(claim.stamp(), completionOf(claim, 1)));

        assertThat(admin.redis.pexpiretime(recordKey))
                .isEqualTo(get(store.read(ID)).orElseThrow().deadline());
        assertThat(admin.redis.exists(indexKey)).isZero();
    }

    @Test
    void aRecordDeletedByHandLeavesTheIndexAtTheNextListing() {
        get(store.claim(claim));
        admin.redis.del(recordKey);

        assertThat(get(store.listUnfinished(null, 10)).items()).isEmpty();

        assertThat(admin.redis.exists(indexKey)).isZero();
    }

    @Test
    void pagesOfOneReachEveryCompletedRecordAndNothingElse() {
        try (PrivateServer server = PrivateServer.start(Server.VALKEY);
                RedisStore alone = withLongTimeout(url(server.port())).build()) {
            Set<RecordId> expected = new HashSet<>();
            for (int i = 0; i < 60; i++) {
                Write write = newClaim();
                get(alone.claim(write));
                get(alone.replace(write.stamp(), completionOf(write, 1)));
                expected.add(write.id());
            }
            get(alone.leases().acquire("}:r:looks like the key of a record", 1, LONG));

            Set<RecordId> listed = new HashSet<>();
            String cursor = null;
            do {
                var page = get(alone.listCompleted(cursor, 1));
                assertThat(page.items()).hasSizeLessThanOrEqualTo(1);
                page.items().forEach(record -> listed.add(record.id()));
                cursor = page.next();
            } while (cursor != null);

            assertThat(listed).isEqualTo(expected);
        }
    }

    private RedisStore open() {
        return withLongTimeout(Server.REDIS.storeUrl()).keyPrefix(prefix).build();
    }

    private static String hex(String digits) {
        return Admin.text(HexFormat.of().parseHex(digits.replace(" ", "")));
    }
}

package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.bytes;
import static dev.semel.redis.Fixtures.get;
import static dev.semel.redis.Fixtures.newClaim;
import static dev.semel.redis.Fixtures.newPrefix;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.routing.Topology;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import dev.semel.testing.Fuzz;
import dev.semel.testing.Server;
import io.lettuce.core.RedisURI;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisFuzzTest {
    private static final RecordId ID = RecordId.of("0123456789abcdefkey".getBytes(UTF_8));

    @Test
    void aDamagedValueIsReadAsItStandsOrRefusedAsTheStoreContractSays() {
        String prefix = newPrefix();
        String key = Admin.text(new KeyLayout(prefix, 1).record(0, ID.bytes()));
        try (Admin admin = new Admin(Server.REDIS.port());
                RedisStore store = withLongTimeout(Server.REDIS.storeUrl())
                        .keyPrefix(prefix)
                        .build()) {
            get(store.claim(new Write(ID, 7, false, LONG, "header".getBytes(UTF_8), "payload".getBytes(UTF_8))));
            byte[] sound = admin.redis.get(key).getBytes(ISO_8859_1);

            Fuzz.run(300, Set.of("read", "expired", "refused"), fuzz -> {
                String damaged = Admin.text(fuzz.mutate(sound));
                admin.redis.set(key, damaged);
                Optional<StoredRecord> read;
                try {
                    read = get(store.read(ID));
                } catch (CompletionException e) {
                    assertThat(e).cause().isInstanceOf(StoreException.class).hasMessageContaining("format");
                    return "refused";
                }
                read.ifPresent(record ->
                        assertThat(damaged).endsWith(Admin.text(record.header()) + Admin.text(record.payload())));
                return read.isPresent() ? "read" : "expired";
            });
        }
    }

    @Test
    void commandsThatShareAScriptCallHaveOneWinnerForEachRecordAndLeaveTheIndexExact() {
        String prefix = newPrefix();
        try (Admin admin = new Admin(Server.REDIS.port());
                RedisStore store = withLongTimeout(Server.REDIS.storeUrl())
                        .keyPrefix(prefix)
                        .build()) {
            Map<RecordId, Write> expected = new HashMap<>();
            Fuzz.run(20, fuzz -> {
                List<Write> claims = new ArrayList<>();
                for (int i = 0; i < 30; i++) {
                    claims.add(
                            i > 0 && fuzz.oneIn(5)
                                    ? anyWrite(fuzz, claims.get(i - 1).id())
                                    : anyWrite(fuzz, newClaim().id()));
                }
                Map<RecordId, Write> claimed =
                        winners(claims, write -> store.claim(write).thenApply(Optional::isEmpty));
                assertThat(claimed)
                        .containsOnlyKeys(claims.stream().map(Write::id).toList());
                expected.putAll(claimed);

                List<Write> changes =
                        claims.stream().map(claim -> anyWrite(fuzz, claim.id())).toList();
                Map<RecordId, Write> changed = winners(
                        changes, write -> store.replace(claimed.get(write.id()).stamp(), write));
                assertThat(changed)
                        .containsOnlyKeys(claimed.values().stream()
                                .filter(claim -> !claim.completed())
                                .map(Write::id)
                                .toList());
                expected.putAll(changed);
            });

            List<String> index = new ArrayList<>();
            expected.forEach((id, write) -> {
                StoredRecord record = get(store.read(id)).orElseThrow();
                assertThat(record.stamp()).isEqualTo(write.stamp());
                assertThat(record.payload()).isEqualTo(write.payload());
                assertThat(record.deadline() - record.createdAt() - write.term().toMillis())
                        .isBetween(0L, LONG.toMillis() - 1);
                assertThat(admin.redis.pexpiretime(prefix + "{0}:r:" + Admin.text(id.bytes())))
                        .isEqualTo(write.completed() ? record.deadline() : -1);
                if (!write.completed()) {
                    index.add(Admin.text(ByteBuffer.allocate(8)
                                    .putLong(record.deadline())
                                    .array())
                            + Admin.text(id.bytes()));
                }
            });
            assertThat(admin.redis.zrange(prefix + "{0}:u", 0, -1)).containsExactlyInAnyOrderElementsOf(index);
            assertThat(admin.redis.keys(prefix + "{0}:w:*")).isEmpty();
        }
    }

    private static Write anyWrite(Fuzz fuzz, RecordId id) {
        Duration term = LONG.multipliedBy(fuzz.oneOf(1, 2));
        return new Write(id, newClaim().stamp(), fuzz.oneIn(3), term, bytes(5), bytes(fuzz.oneIn(20) ? 270_000 : 10));
    }

    /** Sends all the writes at once, and fails if two of one record succeed. */
    private static Map<RecordId, Write> winners(List<Write> writes, Function<Write, CompletionStage<Boolean>> send) {
        List<CompletionStage<Boolean>> answers = writes.stream().map(send).toList();
        return IntStream.range(0, writes.size())
                .filter(i -> get(answers.get(i)))
                .mapToObj(writes::get)
                .collect(Collectors.toMap(Write::id, write -> write));
    }

    @Test
    @SuppressWarnings("deprecation")
    void anyPasswordArrivesAsItWasAndOnlyAPercentSignNeedsEncoding() {
        Fuzz.run(1_000, fuzz -> {
            String password = "p" + fuzz.text(":/@?#&=%+, é", 8);
            String written = fuzz.oneIn(2)
                    ? password.replace("%", "%25")
                    : URLEncoder.encode(password, UTF_8).replace("+", "%20");

            Topology topology = RedisUrl.of("redis://app:" + written + "@cache:7000/2?timeout=1s")
                    .topology();

            RedisURI uri = topology.uriOf(topology.seeds().get(0));
            assertThat(uri.getHost() + ":" + uri.getPort() + "/" + uri.getDatabase())
                    .isEqualTo("cache:7000/2");
            assertThat(uri.getCredentialsProvider().resolveCredentials().block().getPassword())
                    .isEqualTo(password.toCharArray());
        });
    }

    @Test
    void aMistypedUrlIsReadOrRefusedWithoutItsPassword() {
        Fuzz.run(4_000, Set.of("read", "refused"), fuzz -> {
            String url = fuzz.mutate(
                    fuzz.oneOf(
                            "redis://hunter2@cache:1/2?prefix=a:&replicas=1&timeout=1s",
                            "rediss-cluster://app:hunter2@one,[::1]:2?allow-eviction=true",
                            "redis-sentinel://app:hunter2@one:1/2?prefix=a:&sentinel-password=hunter2#main"),
                    ":",
                    "/",
                    "@",
                    "?",
                    "#",
                    "&",
                    "=",
                    "%",
                    ",",
                    "[",
                    "]",
                    "9",
                    "prefix=",
                    "timeout=");
            try {
                RedisStore.builder(url);
                return "read";
            } catch (IllegalArgumentException e) {
                assertThat(e).hasMessageNotContaining("hunter2").hasNoCause();
                return "refused";
            }
        });
    }
}

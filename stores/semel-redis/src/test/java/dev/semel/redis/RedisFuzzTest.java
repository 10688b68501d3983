package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.get;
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
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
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

package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.completionOf;
import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.get;
import static dev.semel.redis.Fixtures.newClaim;
import static dev.semel.redis.Fixtures.newPrefix;
import static dev.semel.redis.Fixtures.url;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.semel.store.StoreException;
import dev.semel.testing.Certificate;
import dev.semel.testing.Ports;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import io.lettuce.core.protocol.CommandType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which servers the store accepts, and what it says about the others. */
@Isolated("It counts the threads of the whole JVM")
class StartupTest {
    private static final String RIGHTS = "~semel:* +@read +@write +@scripting +@connection +time -@dangerous";

    @Test
    void anEvictingServerIsRefusedUnlessTheRiskIsAccepted() {
        try (PrivateServer server = PrivateServer.start(Server.REDIS, "--maxmemory-policy", "volatile-lru")) {
            assertRefused(url(server.port())).withMessageContainingAll("volatile-lru", "noeviction", "allow-eviction");

            assertWorks(url(server.port()) + "?allow-eviction=true");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "REDIS, appendonly, no, appendonly yes",
        "REDIS, appendfsync, everysec, appendfsync always",
        "REDIS, appendfsync, no, appendfsync always",
        "REDIS, no-appendfsync-on-rewrite, yes, no-appendfsync-on-rewrite no",
        "VALKEY, appendfsync, everysec, appendfsync always"
    })
    void aServerThatCanLoseAWriteIsRefusedUnlessItIsDeclaredLossy(
            Server kind, String setting, String value, String remedy) {
        try (PrivateServer server = PrivateServer.start(kind, "--" + setting, value)) {
            String url = url(server.port());

            assertRefused(url).withMessageContainingAll(setting + " " + value, remedy, "allow-loss");
            assertRefused(url + "?assume-durable=true").withMessageContaining(remedy);
            assertRefused(url + "?allow-eviction=true").withMessageContaining(remedy);
            assertWorks(url + "?allow-loss=true");
        }
    }

    @Test
    void aServerThatHidesItsSettingsNeedsTheUsersWordWhichCoversOnlyWhatIsHidden() {
        try (PrivateServer server = PrivateServer.start(Server.REDIS, "--rename-command", "CONFIG", "")) {
            assertRefused(url(server.port())).withMessageContainingAll("appendfsync", "assume-durable");
            assertWorks(url(server.port()) + "?assume-durable=true");
        }
        try (PrivateServer server =
                PrivateServer.start(Server.REDIS, "--rename-command", "CONFIG", "", "--appendonly", "no")) {
            assertRefused(url(server.port()) + "?assume-durable=true").withMessageContaining("appendonly yes");
        }
    }

    @Test
    void aUserWithOnlyTheDocumentedRightsWorks() {
        try (PrivateServer server = withUser(RIGHTS + " +info +config|get")) {
            assertWorks(asUser(server) + "/2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " +info", " +config|get"})
    void aUserWhoMayNotReadTheSettingsHearsWhichRightsAreMissing(String more) {
        try (PrivateServer server = withUser(RIGHTS + more)) {
            assertRefused(asUser(server))
                    .withMessageContainingAll("+info +config|get", "assume-durable")
                    .withMessageNotContaining("w+rd");
            assertWorks(asUser(server) + "?assume-durable=true");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-@scripting", "-evalsha", "-zadd", "-set"})
    void aUserWhoCannotClaimAndCompleteIsRefused(String less) {
        try (PrivateServer server = withUser(RIGHTS + " +info +config|get " + less)) {
            assertRefused(asUser(server)).withMessageContaining("+@scripting");
            assertRefused(asUser(server) + "?allow-loss=true").withMessageContaining("+@scripting");
        }
    }

    @Test
    void redis6IsRefusedByItsVersion() {
        assertRefused(Server.REDIS6.storeUrl())
                .withMessageContainingAll("6.2", "Redis 7")
                .withMessageNotContaining("Upgrade Semel");
    }

    @Test
    void theTrialAtStartUpLeavesNoRecordAndAFullServerStillOpens() {
        try (PrivateServer server = PrivateServer.start(Server.REDIS);
                Admin admin = new Admin(server.port())) {
            withLongTimeout(url(server.port())).build().close();

            assertThat(admin.redis.info("commandstats")).contains("cmdstat_eval");
            eventually(() -> assertThat(admin.redis.keys("*")).containsExactly("semel:{0}:layout"));

            admin.redis.configSet("maxmemory", "1");
            try (RedisStore store = withLongTimeout(url(server.port())).build()) {
                assertThat(get(store.listUnfinished(null, 10)).items()).isEmpty();
            }
        }
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() {
        try (PrivateServer server = PrivateServer.start(Server.REDIS, "--requirepass", "right")) {
            assertRefused("redis://:hunter2@127.0.0.1:" + server.port())
                    .withMessageContaining("WRONGPASS")
                    .withMessageNotContaining("hunter2")
                    .withNoCause();
            assertRefused(url(server.port())).withMessageContaining("NOAUTH");
            assertWorks("redis://:right@127.0.0.1:" + server.port());
        }
    }

    @Test
    void aPasswordThatTheServerQuotesBackIsNotShown() {
        try (PrivateServer server = PrivateServer.start(Server.REDIS, "--rename-command", "AUTH", "")) {
            assertRefused("redis://:hunter2@127.0.0.1:" + server.port())
                    .withMessageContaining("unknown command")
                    .withMessageNotContaining("hunter2")
                    .withNoCause();
        }
    }

    @Test
    void anAbsentServerIsNamed() {
        int port = Ports.free();

        assertRefused("redis://:hunter2@127.0.0.1:" + port)
                .withMessageStartingWith("Cannot connect to Redis at 127.0.0.1:" + port)
                .withMessageNotContaining("hunter2");
    }

    @Test
    void aUrlOfTheWrongKindForItsServerIsRefused() {
        assertRefused(url(Server.REDIS_CLUSTER.port())).withMessageContaining("redis-cluster://");
        assertRefused("redis-cluster://127.0.0.1:" + Server.REDIS.port())
                .withMessageContaining("cluster support disabled");
    }

    @Test
    void aStoreEndsTheThreadsThatItStartedWhetherItOpensOrNot() {
        List<Thread> before = lettuceThreads();

        RedisStore store = RedisStore.create(Server.REDIS.storeUrl() + "?prefix=" + newPrefix());
        assertThat(lettuceThreads()).anyMatch(thread -> !before.contains(thread));
        store.close();
        assertThatExceptionOfType(StoreException.class).isThrownBy(() -> RedisStore.create(url(Ports.free())));

        eventually(() -> assertThat(before).containsAll(lettuceThreads()));
    }

    @Test
    void overTlsTheCertificateMustBeTrustedAndNameTheHost(@TempDir Path directory) throws Exception {
        Certificate certificate = Certificate.forLoopbackAddress(directory);
        int port = Ports.free();
        try (PrivateServer server = withTls(port, certificate)) {
            String trust = "?ca-file=" + certificate.file();

            assertWorks("rediss://127.0.0.1:" + port + trust);
            assertRefused("rediss://127.0.0.1:" + port).withMessageContaining("certification path");
            assertRefused("rediss://localhost:" + port + trust).withMessageContaining("localhost found");
        }
    }

    @Test
    void aClusterThatAnnouncesAddressesIsVerifiedByTheNameInTheUrl(@TempDir Path directory) throws Exception {
        Certificate certificate = Certificate.forHost("localhost", directory);
        int port = Ports.free();
        int plainPort = Ports.free();
        String settings = ("--port %d --tls-port %d --tls-auth-clients no --tls-cert-file %s --tls-key-file %s"
                        + " --tls-ca-cert-file %3$s --tls-cluster yes --cluster-enabled yes --cluster-port %d"
                        + " --cluster-announce-ip 127.0.0.1")
                .formatted(plainPort, port, certificate.file(), certificate.key(), Ports.free());
        try (PrivateServer server = PrivateServer.startOn(port, Server.REDIS, settings.split(" ", -1));
                Admin admin = new Admin(plainPort)) {
            admin.send(CommandType.CLUSTER, "ADDSLOTSRANGE", 0, 16383);
            eventually(() -> assertThat(admin.redis.clusterInfo()).contains("cluster_state:ok"));
            String trust = ":" + port + "?ca-file=" + certificate.file();

            assertWorks("rediss-cluster://localhost" + trust);
            assertRefused("rediss-cluster://127.0.0.1" + trust).withMessageContaining("subject alternative");
        }
    }

    @Test
    void aPrimaryThatASentinelNamesByAddressMustHaveACertificateForANameInTheUrl(@TempDir Path directory)
            throws Exception {
        Certificate right = Certificate.forHost("localhost", Files.createDirectory(directory.resolve("right")));
        Certificate wrong = Certificate.forHost("other.example", Files.createDirectory(directory.resolve("wrong")));
        Path both = Files.writeString(
                directory.resolve("ca.pem"), Files.readString(right.file()) + Files.readString(wrong.file()));
        int port = Ports.free();
        int sentinelPort = Ports.free();
        try (PrivateServer sentinel = PrivateServer.sentinel(
                "sentinel monitor main 127.0.0.1 " + port + " 1",
                "tls-port " + sentinelPort,
                "tls-auth-clients no",
                "tls-cert-file " + right.file(),
                "tls-key-file " + right.key())) {
            String url = "rediss-sentinel://localhost:" + sentinelPort + "?ca-file=" + both + "#main";

            try (PrivateServer primary = withTls(port, wrong)) {
                assertRefused(url).withMessageContainingAll("subject alternative", "localhost");
            }
            try (PrivateServer primary = withTls(port, right)) {
                assertWorks(url);
            }
        }
    }

    private static PrivateServer withTls(int port, Certificate certificate) {
        String settings = "--port 0 --tls-port %d --tls-auth-clients no --tls-cert-file %s --tls-key-file %s"
                .formatted(port, certificate.file(), certificate.key());
        return PrivateServer.startOn(port, Server.REDIS, settings.split(" ", -1));
    }

    private static PrivateServer withUser(String rights) {
        return PrivateServer.start(
                Server.REDIS, ("--requirepass other --user app on >p@ss/w+rd " + rights).split(" ", -1));
    }

    private static String asUser(PrivateServer server) {
        return "redis://app:p%40ss%2Fw+rd@127.0.0.1:" + server.port();
    }

    private static List<Thread> lettuceThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("lettuce"))
                .toList();
    }

    private static ThrowableAssertAlternative<StoreException> assertRefused(String url) {
        return assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> withLongTimeout(url).build());
    }

    private static void assertWorks(String url) {
        try (RedisStore store = withLongTimeout(url).build()) {
            var claim = newClaim();
            assertThat(get(store.claim(claim))).isEmpty();
            assertThat(get(store.listUnfinished(null, 10)).items()).hasSize(1);
            assertThat(get(store.replace(claim.stamp(), completionOf(claim, 10))))
                    .isTrue();
            var large = newClaim();
            get(store.claim(large));
            assertThat(get(store.replace(large.stamp(), completionOf(large, 300_000))))
                    .isTrue();
            get(store.listCompleted(null, 1000));
            assertThat(get(store.leases().acquire("a", 1, LONG))).isPresent();
            assertThat(get(store.counters().add("n", 1))).isEqualTo(1);
        }
    }
}

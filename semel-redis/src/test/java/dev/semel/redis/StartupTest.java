package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.completionOf;
import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.get;
import static dev.semel.redis.Fixtures.newClaim;
import static dev.semel.redis.Fixtures.newPrefix;
import static dev.semel.redis.Fixtures.patient;
import static dev.semel.redis.Fixtures.url;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.semel.store.StoreException;
import dev.semel.testing.Certificate;
import dev.semel.testing.Ports;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which servers the store accepts, and what it says about the others. */
class StartupTest {

    @Test
    void anEvictingServerIsRefusedUnlessTheRiskIsAccepted() {
        try (PrivateServer server = PrivateServer.start(
                Server.REDIS, "--maxmemory-policy", "volatile-lru", "--rename-command", "CONFIG", "")) {
            assertRefused(url(server.port())).withMessageContainingAll("volatile-lru", "noeviction", "allow-eviction");

            assertWorks(url(server.port()) + "?allow-eviction=true");
        }
    }

    @Test
    void onlyAServerWithoutAnAppendOnlyFileGetsAWarning() {
        try (PrivateServer server = PrivateServer.start(Server.REDIS, "--appendonly", "no")) {
            assertThat(logOf(url(server.port()))).contains("WARN", "appendonly yes");
        }
        assertThat(logOf(Server.REDIS.storeUrl() + "?prefix=" + newPrefix())).doesNotContain("appendonly");
    }

    @Test
    void aUserWithOnlyTheDocumentedRightsWorksAndHearsWhatWasNotChecked() {
        try (PrivateServer server = PrivateServer.start(
                Server.REDIS,
                "--requirepass other --user app on >p@ss/w+rd ~semel:* +@read +@write +@scripting +@connection +time -@dangerous"
                        .split(" ", -1))) {
            String url = "redis://app:p%40ss%2Fw+rd@127.0.0.1:" + server.port() + "/2";

            assertThat(logOf(url)).contains("does not tell its eviction policy").doesNotContain("w+rd");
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
        try (PrivateServer server = PrivateServer.startOn(
                port,
                Server.REDIS,
                "--port",
                "0",
                "--tls-port",
                String.valueOf(port),
                "--tls-auth-clients",
                "no",
                "--tls-cert-file",
                certificate.file().toString(),
                "--tls-key-file",
                certificate.key().toString())) {
            String trust = "?ca-file=" + certificate.file();

            assertWorks("rediss://127.0.0.1:" + port + trust);
            assertRefused("rediss://127.0.0.1:" + port).withMessageContaining("certification path");
            assertRefused("rediss://localhost:" + port + trust).withMessageContaining("localhost found");
        }
    }

    private static List<Thread> lettuceThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("lettuce"))
                .toList();
    }

    private static ThrowableAssertAlternative<StoreException> assertRefused(String url) {
        return assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> patient(url).build());
    }

    private static void assertWorks(String url) {
        try (RedisStore store = patient(url).build()) {
            var claim = newClaim();
            assertThat(get(store.claim(claim))).isEmpty();
            assertThat(get(store.listUnfinished(null, 10)).items()).hasSize(1);
            assertThat(get(store.replace(claim.stamp(), completionOf(claim, 10))))
                    .isTrue();
            get(store.listCompleted(null, 1000));
            assertThat(get(store.leases().acquire("a", 1, LONG))).isPresent();
            assertThat(get(store.counters().add("n", 1))).isEqualTo(1);
        }
    }

    private static String logOf(String url) {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream original = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            assertWorks(url);
        } finally {
            System.setErr(original);
        }
        return log.toString(UTF_8);
    }
}

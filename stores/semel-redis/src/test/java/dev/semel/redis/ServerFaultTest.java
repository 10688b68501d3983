package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.completionOf;
import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.failureOf;
import static dev.semel.redis.Fixtures.get;
import static dev.semel.redis.Fixtures.newClaim;
import static dev.semel.redis.Fixtures.rivalOf;
import static dev.semel.redis.Fixtures.url;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.NO_ROOM;
import static dev.semel.store.StoreException.Kind.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.StoreException;
import dev.semel.store.Write;
import dev.semel.testing.Ports;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import io.lettuce.core.SetArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A server that restarts, fills up, or is demoted under a running store. */
@ParameterizedClass
@EnumSource(names = {"REDIS", "VALKEY"})
class ServerFaultTest {
    private final Write claim = newClaim();
    private final Server kind;

    @AutoClose
    private PrivateServer server;

    @AutoClose
    private RedisStore store;

    ServerFaultTest(Server kind) {
        this.kind = kind;
    }

    @BeforeEach
    void start() {
        server = PrivateServer.start(kind);
        store = withLongTimeout(url(server.port())).build();
    }

    @Test
    void afterAKillCallsAreRefusedAndAfterTheRestartEverythingIsThere() {
        Write completion = completionOf(claim, 200);
        Write running = newClaim();
        get(store.claim(claim));
        get(store.replace(claim.stamp(), completion));
        get(store.claim(running));
        long deadline = get(store.read(claim.id())).orElseThrow().deadline();

        server.kill();
        eventually(() -> assertThat(failureOf(store.claim(newClaim())).kind()).isEqualTo(NOT_APPLIED));
        server.restart();

        eventually(() -> assertThat(get(store.claim(rivalOf(claim)))).hasValueSatisfying(record -> {
            assertThat(record.payload()).isEqualTo(completion.payload());
            assertThat(record.deadline()).isEqualTo(deadline);
        }));
        assertThat(get(store.listUnfinished(null, 10)).items())
                .map(record -> record.id())
                .containsExactly(running.id());
    }

    @Test
    void aCommandInFlightWhenTheServerHangsUpIsUnknownAndNeverResent() {
        try (Admin admin = new Admin(server.port())) {
            admin.send(CommandType.CLIENT, "PAUSE", "60000", "WRITE");
            var held = store.counters().add("n", 1);
            eventually(() -> assertThat(admin.redis.info("clients")).contains("blocked_clients:1"));

            admin.send(CommandType.CLIENT, "KILL", "TYPE", "normal");
            admin.send(CommandType.CLIENT, "UNPAUSE");

            assertThat(failureOf(held).kind()).isEqualTo(UNKNOWN);
        }
        assertThat(get(store.counters().add("n", 1))).isOne();
    }

    @Test
    void anEmptiedScriptCacheFailsNoCall() {
        get(store.claim(claim));
        get(store.counters().add("n", 1));
        try (Admin admin = new Admin(server.port())) {
            admin.redis.scriptFlush();
        }

        assertThat(get(store.replace(claim.stamp(), completionOf(claim, 1)))).isTrue();
        assertThat(get(store.counters().add("n", 1))).isEqualTo(2);
    }

    @Test
    void aFullServerRefusesNewWorkButLetsRunningWorkEnd() {
        Write released = newClaim();
        get(store.claim(claim));
        get(store.claim(released));
        long token = get(store.leases().acquire("held", 1, LONG)).orElseThrow().token();
        try (Admin admin = new Admin(server.port())) {
            admin.redis.configSet("maxmemory", "1");
        }

        assertThat(List.of(
                        store.claim(newClaim()),
                        store.replace(claim.stamp(), completionOf(claim, 100_000)),
                        store.replace(claim.stamp(), completionOf(claim, 300_000)),
                        store.leases().acquire("new", 1, LONG),
                        store.leases().raise("copied", 1, 0),
                        store.counters().add("n", 1)))
                .allSatisfy(call -> assertThat(failureOf(call).kind()).isEqualTo(NO_ROOM));

        assertThat(get(store.leases().renew("held", 1, token, LONG, 0))).isTrue();
        get(store.leases().release("held", 1));
        assertThat(get(store.leases().list(null, 10)).items()).singleElement().matches(lease -> !lease.held());
        assertThat(get(store.remove(released.id(), released.stamp()))).isTrue();
        assertThat(get(store.replace(claim.stamp(), completionOf(claim, 1024)))).isTrue();
        assertThat(get(store.claim(rivalOf(claim))).orElseThrow().payload()).hasSize(1024);
        assertThat(get(store.listUnfinished(null, 10)).items()).isEmpty();
    }

    @Test
    void aResultThatTheServerHasNoRoomToUploadLeavesItsRecordAsItWas() {
        get(store.claim(claim));
        try (Admin admin = new Admin(server.port())) {
            admin.redis.configSet("maxmemory", "8mb");

            assertThat(failureOf(store.replace(claim.stamp(), completionOf(claim, 10 << 20)))
                            .kind())
                    .isEqualTo(NO_ROOM);

            assertThat(admin.redis.keys("*:w:*")).isEmpty();
        }
        assertThat(get(store.replace(claim.stamp(), completionOf(claim, 1)))).isTrue();
    }

    @Test
    void aLargeResultOutlivesItsUploadAndAKill() {
        Write completion = completionOf(claim, 300_000);
        get(store.claim(claim));
        try (RedisStore hasty = withLongTimeout(url(server.port()))
                .timeout(Duration.ofSeconds(2))
                .build()) {
            assertThat(get(hasty.replace(claim.stamp(), completion))).isTrue();
        }
        try (Admin admin = new Admin(server.port())) {
            admin.redis.set("as old as the upload", "", SetArgs.Builder.ex(2));
            eventually(
                    () -> assertThat(admin.redis.exists("as old as the upload")).isZero());
        }
        server.kill();
        server.restart();

        eventually(() ->
                assertThat(get(store.read(claim.id())).orElseThrow().payload()).isEqualTo(completion.payload()));
    }

    @Test
    void aDemotedPrimaryServesNeitherWritesNorStaleRecords() {
        get(store.claim(claim));
        try (Admin admin = new Admin(server.port())) {
            admin.redis.replicaof("127.0.0.1", Ports.free());

            assertThat(failureOf(store.claim(newClaim())))
                    .hasMessageContaining("READONLY")
                    .returns(NOT_APPLIED, StoreException::kind);
            assertThat(failureOf(store.read(claim.id())).kind()).isEqualTo(NOT_APPLIED);
            assertThat(failureOf(store.counters().add("n", 1)).kind()).isEqualTo(NOT_APPLIED);

            admin.redis.replicaofNoOne();
        }
        eventually(() -> assertThat(get(store.read(claim.id()))).isPresent());
    }

    @Test
    void aSettingThatIsWeakenedUnderARunningStoreStopsCallsUntilItIsRestored() {
        try (Admin admin = new Admin(server.port())) {
            admin.redis.configSet("appendfsync", "everysec");
            eventually(() -> assertThat(failureOf(store.claim(newClaim())))
                    .hasMessageContaining("appendfsync always")
                    .returns(NOT_APPLIED, StoreException::kind));

            admin.redis.configSet("appendfsync", "always");
            eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
        }
    }

    @Test
    void aWeakerServerAtTheSameAddressGetsNoWriteAtAll() {
        get(store.claim(claim));
        server.kill();
        eventually(() -> failureOf(store.claim(newClaim())));

        try (PrivateServer weaker = PrivateServer.startOn(server.port(), kind, "--appendonly", "no");
                Admin admin = new Admin(weaker.port())) {
            eventually(() -> assertThat(failureOf(store.claim(newClaim()))).hasMessageContaining("appendonly yes"));

            assertThat(admin.redis.dbsize()).isZero();
        }
    }

    @Test
    void fencingTokensGoOnGrowingAfterTheServerLostItsData() {
        long last = Stream.generate(() -> {
                    get(store.leases().release("lock", 1));
                    return get(store.leases().acquire("lock", 1, LONG))
                            .orElseThrow()
                            .token();
                })
                .limit(3)
                .reduce(0L, Math::max);
        try (Admin admin = new Admin(server.port())) {
            admin.redis.flushall();
        }

        assertThat(get(store.leases().acquire("lock", 2, LONG)).orElseThrow().token())
                .isGreaterThan(last);
    }
}

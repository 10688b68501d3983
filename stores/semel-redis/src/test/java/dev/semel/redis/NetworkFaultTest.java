package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.completionOf;
import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.failureOf;
import static dev.semel.redis.Fixtures.get;
import static dev.semel.redis.Fixtures.newClaim;
import static dev.semel.redis.Fixtures.newPrefix;
import static dev.semel.redis.Fixtures.rivalOf;
import static dev.semel.redis.Fixtures.url;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.NO_ROOM;
import static dev.semel.store.StoreException.Kind.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.StoreException;
import dev.semel.store.Write;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the store says, and what it leaves in Redis, when the network misbehaves. */
class NetworkFaultTest {
    private final String prefix = newPrefix();
    private final Write claim = newClaim();

    @AutoClose
    private Relay relay;

    @AutoClose
    private RedisStore direct;

    @BeforeEach
    void connect() {
        relay = Relay.to(Server.REDIS.host(), Server.REDIS.port());
        direct = withLongTimeout(Server.REDIS.storeUrl()).keyPrefix(prefix).build();
    }

    @Test
    void aClaimWhoseReplyIsLostIsUnknownAndRecognisesItselfWhenSentAgain() {
        try (RedisStore store = throughRelay(Duration.ofSeconds(30))) {
            relay.dropNextReply();

            assertThat(failureOf(store.claim(claim)).kind()).isEqualTo(UNKNOWN);

            assertThat(get(direct.claim(rivalOf(claim))).orElseThrow().stamp()).isEqualTo(claim.stamp());
            assertThat(get(store.claim(claim))).isEmpty();
        }
    }

    @Test
    void aCommandWhoseReplyIsLostIsNeverResent() {
        try (RedisStore store = throughRelay(Duration.ofSeconds(30))) {
            relay.dropNextReply();

            assertThat(failureOf(store.counters().add("n", 1)).kind()).isEqualTo(UNKNOWN);

            assertThat(get(store.counters().add("n", 1))).isEqualTo(2);
        }
    }

    @Test
    void aClaimMadeWhileTheServerIsAwayIsNotAppliedThenOrLater() {
        try (RedisStore store = throughRelay(Duration.ofSeconds(30))) {
            relay.refuse();
            eventually(() -> assertThat(failureOf(store.read(claim.id()))).hasMessageContaining("Cannot connect"));

            assertThat(failureOf(store.claim(claim)).kind()).isEqualTo(NOT_APPLIED);

            relay.restore();
            eventually(() -> get(store.read(claim.id())));
            assertThat(get(store.read(claim.id()))).isEmpty();
        }
    }

    @Test
    void writesThatArriveAfterTheirCallersGaveUpDoNothing() {
        try (PrivateServer server = PrivateServer.start(Server.REDIS);
                RedisStore store = withLongTimeout(url(server.port()))
                        .timeout(Duration.ofSeconds(1))
                        .build();
                Admin admin = new Admin(server.port())) {
            eventually(() -> get(store.read(claim.id())));
            admin.redis.configResetstat();
            server.process().pause();

            var writes = List.of(
                    store.claim(claim),
                    store.leases().acquire("a", 1, LONG),
                    store.counters().add("n", 1));
            assertThat(writes)
                    .allSatisfy(write -> assertThat(failureOf(write).kind()).isEqualTo(UNKNOWN));
            // The first to give up closes the connection under the others. This outlasts them too.
            failureOf(store.read(claim.id()));
            server.process().resume();

            eventually(() -> assertThat(admin.redis.info("commandstats"))
                    .contains("cmdstat_evalsha:calls=1,", "cmdstat_eval:calls=2,"));
            assertThat(admin.redis.keys("*")).containsExactly("semel:{0}:layout");
        }
    }

    @Test
    void aWrongIdeaOfTheServersClockIsPutRightWithoutFailingTheCall() {
        try (RedisStore store = throughRelay(Duration.ofSeconds(2))) {
            // A slow answer to the greeting makes the server's clock seem further behind than the whole timeout.
            var slowGreeting = relay.onNextRequest("TIME", Relay.Fault.delayReply(Duration.ofMillis(2100)));
            relay.cut();
            eventually(() -> {
                get(store.listUnfinished(null, 1));
                assertThat(slowGreeting).isDone();
            });
            relay.resetRoundTrips();

            assertThat(get(store.claim(claim))).isEmpty();

            assertThat(relay.roundTrips()).isEqualTo(2);
        }
    }

    @Test
    void inABlackHoleEveryCallEndsAndTheStoreRecovers() {
        try (RedisStore store = throughRelay(Duration.ofMillis(500))) {
            relay.blackHole();

            var claims = Stream.generate(Fixtures::newClaim)
                    .limit(500)
                    .map(store::claim)
                    .toList();

            assertThat(claims).map(stage -> failureOf(stage).kind()).containsOnly(UNKNOWN, NOT_APPLIED);
            relay.restore();
            eventually(() -> assertThat(get(store.claim(claim))).isEmpty());
        }
    }

    @Test
    void callsPastTheLimitAreRefusedAtOnceAndClosingEndsTheRest() {
        RedisStore store = throughRelay(Duration.ofSeconds(30));
        relay.blackHole();
        var waiting = Stream.generate(() -> store.read(claim.id()).toCompletableFuture())
                .limit(32_768)
                .toList();

        CompletableFuture<?> oneTooMany = store.claim(claim).toCompletableFuture();

        assertThat(oneTooMany.isDone()).isTrue();
        assertThat(failureOf(oneTooMany)).hasMessageContaining("Too many").returns(NOT_APPLIED, StoreException::kind);
        assertThat(waiting.stream().filter(CompletableFuture::isDone).count()).isZero();
        store.close();
        waiting.forEach(Fixtures::failureOf);
    }

    @Test
    void aPayloadOverTheLimitHasNoRoom() {
        Write huge = new Write(claim.id(), 1, true, LONG, new byte[0], new byte[(64 << 20) + 1]);

        assertThat(failureOf(direct.replace(claim.stamp(), huge)).kind()).isEqualTo(NO_ROOM);
    }

    @Test
    void callersThatArriveWhileOthersWaitAreSplitBetweenTwoScriptCalls() {
        try (PrivateServer server = PrivateServer.start(Server.REDIS);
                RedisStore store =
                        withLongTimeout(url(server.port())).allowLoss(true).build();
                Admin admin = new Admin(server.port())) {
            admin.redis.configResetstat();
            server.process().pause();
            var claims = Stream.generate(Fixtures::newClaim)
                    .limit(100)
                    .map(store::claim)
                    .toList();
            server.process().resume();

            assertThat(claims).allSatisfy(found -> assertThat(get(found)).isEmpty());
            // The first two left alone.
            assertThat(admin.redis.info("commandstats")).contains("cmdstat_evalsha:calls=4,");
        }
    }

    @Test
    void aBatchOfLargeRecordsIsAnsweredInParts() {
        try (RedisStore store = throughRelay(Duration.ofSeconds(30))) {
            Write completion = completionOf(claim, 600_000);
            get(direct.claim(claim));
            get(direct.replace(claim.stamp(), completion));
            List<Write> fresh = Stream.generate(Fixtures::newClaim).limit(8).toList();
            relay.blackHole();

            var found = fresh.stream()
                    .flatMap(other -> Stream.of(rivalOf(claim), other))
                    .map(store::claim)
                    .toList();
            relay.restore();

            assertThat(found)
                    .map(stage ->
                            get(stage).map(record -> record.payload().length).orElse(0))
                    .isEqualTo(fresh.stream()
                            .flatMap(other -> Stream.of(600_000, 0))
                            .toList());
            assertThat(get(direct.listUnfinished(null, 100)).items()).hasSize(8);
        }
    }

    private RedisStore throughRelay(Duration timeout) {
        // A store that is declared lossy sends no checks, which would draw a fault that is meant for a call.
        return withLongTimeout(url(relay.port()))
                .allowLoss(true)
                .keyPrefix(prefix)
                .timeout(timeout)
                .build();
    }
}

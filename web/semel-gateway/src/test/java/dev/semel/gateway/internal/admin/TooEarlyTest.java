package dev.semel.gateway.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.gateway.Admin;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.Reply;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** "It did not happen" counts only once the gateway would no longer wait for the service's answer. */
class TooEarlyTest extends AdminFixture {
    private static final Duration LEASE = Duration.ofHours(1);

    private void pass(Duration time) {
        now.addAndGet(time.toMillis());
    }

    private String onlyDoubt() {
        return (String) column(json(get("/api/doubts")), "id").get(0);
    }

    @Test
    void aPersonIsRefusedWithTheTimeLeftWhileTheGatewayListensForALateAnswer() throws IOException {
        release = new CountDownLatch(1);
        start(
                Admin.builder("127.0.0.1", 0),
                settings -> settings.route(
                        "/pay",
                        route -> route.upstreamTimeout(Duration.ofSeconds(2)).settle(Duration.ofSeconds(100))));
        assertThat(payment("k").send().status()).isEqualTo(504);
        pass(Duration.ofSeconds(60));

        Reply refusal = notHappened(onlyDoubt()).send();

        assertThat(refusal.status()).isEqualTo(409);
        assertThat(refusal.text()).contains("another 40s", "force");
        assertThat(column(json(get("/api/doubts")), "secondsToSettle")).containsExactly(40);
        release.countDown();
        until(() -> payment("k").send().summary().equals("201 replayed"));
        assertThat(runs).hasValue(1);
    }

    @Test
    void aPersonIsBelievedOnceTheDelayHasPassedOrIfTheyForceIt() throws IOException {
        start(Admin.builder("127.0.0.1", 0), settings -> settings.settle(Duration.ofSeconds(5)));
        String id = putInDoubt(payment("k"));
        JsonObject form = JsonObject.of("id", id, "outcome", "not-happened");
        assertThat(post("/api/resolve", form.put("force", false)).send().status())
                .isEqualTo(409);
        assertThat(post("/api/resolve", form.put("force", "false")).send().status())
                .isEqualTo(400);

        json(post("/api/resolve", form.put("force", true)));
        String second = putInDoubt(payment("k"));
        pass(Duration.ofSeconds(5));
        json(notHappened(second));

        assertThat(payment("k").send().text()).isEqualTo("secret 3");
    }

    /** To the store, a gateway that is cut off from it and still waits looks the same as one that has died. */
    @Test
    void afterALeaseRanOutNeitherAPersonNorAResolverIsBelievedWithinTheUpstreamTimeout() throws IOException {
        HandlerServer resolver =
                closing(HandlerServer.start(inquiry -> Reply.of(200, "{\"outcome\":\"not-happened\"}")));
        release = new CountDownLatch(1);
        start(
                Admin.builder("127.0.0.1", 0),
                settings -> settings.lease(LEASE)
                        .upstreamTimeout(Duration.ofHours(3))
                        .resolver(resolver.url()));
        payment("k").sendAsync();
        until(() -> runs.get() == 1);
        pass(LEASE.plusHours(1));

        assertThat(notHappened(onlyDoubt()).send().status()).isEqualTo(409);
        CompletableFuture<Reply> retry = payment("k").sendAsync();
        until(() -> retry.isDone() || runs.get() > 1);
        assertThat(runs).hasValue(1);
        assertThat(retry.join().summary()).isEqualTo("502 outcome-unknown");

        pass(Duration.ofHours(2).plusSeconds(30));
        json(notHappened(onlyDoubt()));
    }
}

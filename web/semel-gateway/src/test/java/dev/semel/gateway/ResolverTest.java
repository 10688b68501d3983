package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.State;
import dev.semel.testing.Ports;
import dev.semel.testing.http.Handler;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ResolverTest extends GatewayFixture {
    private static final Reply NOT_HAPPENED = Reply.of(200, "{\"outcome\":\"not-happened\"}");
    private static final Reply HAPPENED = Reply.of(200, """
            {"outcome": "happened", "status": 201, "headers": {"Location": "/payments/7"}, "body": "found"}""");

    private final List<ReceivedRequest> inquiries = new CopyOnWriteArrayList<>();
    private final Handler doubtfulAtFirst =
            request -> arrivals.size() == 1 ? Reply.of(502, "") : counting.handle(request);

    @Test
    void aRetryAsksWithItsOwnCredentialsAndReplaysWhatHappened() throws Exception {
        URI resolver = URI.create(resolver(inquiry -> HAPPENED) + "?tenant=1");
        start(serve(doubtfulAtFirst), builder -> builder.resolver(resolver));
        Sender request = post().key("\"a b&c+d\"")
                .with("Authorization", "Bearer t")
                .with("X-Organization-Id", "north")
                .with("Referer", "https://shop.example/private");
        request.send();
        assertThat(inquiries).isEmpty();

        assertThat(List.of(request.send(), request.send())).allSatisfy(reply -> {
            assertThat(reply.summary()).isEqualTo("201 replayed");
            assertThat(reply.headers("Location")).containsExactly("/payments/7");
            assertThat(reply.text()).isEqualTo("found");
        });
        assertThat(arrivals).hasSize(1);
        assertThat(inquiries).singleElement().satisfies(inquiry -> {
            assertThat(inquiry).hasToString("GET /resolve?tenant=1&key=a%20b%26c%2Bd");
            assertThat(inquiry.headers("Authorization")).containsExactly("Bearer t");
            assertThat(inquiry.headers("X-Organization-Id")).containsExactly("north");
            assertThat(inquiry.headers("X-Forwarded-Host"))
                    .containsExactly(gateway.url().getAuthority());
            assertThat(inquiry.headers("Referer")).isEmpty();
            assertThat(inquiry.headers("Semel-Downstream-Key"))
                    .hasSize(1)
                    .isEqualTo(arrivals.get(0).headers("Semel-Downstream-Key"));
        });
    }

    @Test
    void notHappenedRunsTheRequestAgainOnceItHasSettled() throws Exception {
        URI resolver = resolver(inquiry -> NOT_HAPPENED);
        start(serve(doubtfulAtFirst), builder -> builder.resolver(resolver).settle(Duration.ZERO));
        post().key("k").send();
        assertThat(post().key("k").send().text()).isEqualTo("run 2");
        assertThat(post().key("k").send().summary()).isEqualTo("201 replayed");
    }

    @Test
    void findingNothingWhileTheTimedOutRequestStillRunsCausesNoSecondRun() throws Exception {
        URI resolver = resolver(inquiry -> NOT_HAPPENED);
        start(
                serve(held),
                builder -> builder.resolver(resolver)
                        .upstreamTimeout(Duration.ofSeconds(2))
                        .settle(TIMEOUT.multipliedBy(2)));
        assertThat(post().key("k").send().summary()).isEqualTo("504 outcome-unknown");
        assertThat(post().key("k").send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(inquiries).hasSize(1);

        release.countDown();
        until(() -> !records(State.COMPLETED).isEmpty());
        assertThat(post().key("k").send().text()).isEqualTo("run 1");
    }

    @Test
    void anAnswerThatComesAfterANewerAttemptChangesNothing() throws Exception {
        URI resolver = resolver(inquiry -> {
            release.await();
            return HAPPENED;
        });
        start(serve(doubtfulAtFirst), builder -> builder.resolver(resolver));
        post().key("k").send();
        var asking = post().key("k").sendAsync();
        until(() -> inquiries.size() == 1);
        assertThat(post().key("k").send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(inquiries).as("one asker at a time").hasSize(1);

        semel.records().forceNotHappened(records(State.IN_DOUBT).get(0).id(), "a test");
        assertThat(post().key("k").send().text()).isEqualTo("run 2");
        release.countDown();
        assertThat(asking.join().text()).isEqualTo("run 2");
        assertThat(post().key("k").send().text()).isEqualTo("run 2");
    }

    @Test
    void anythingButAClearAnswerLeavesTheDoubt() throws Exception {
        List<Handler> answers = List.of(
                inquiry -> Reply.of(404, NOT_HAPPENED.body()),
                inquiry -> Reply.of(302, "").with("Location", "/elsewhere"),
                inquiry -> Reply.of(200, "<html>"),
                inquiry -> Reply.of(200, "{\"outcome\":\"happened\"}"),
                inquiry -> Reply.of(200, NOT_HAPPENED.text() + " ".repeat(2 * MIB)),
                inquiry -> {
                    throw new IOException("closes the connection");
                });
        URI resolver = resolver(inquiry -> answers.get(inquiries.size() - 1).handle(inquiry));
        start(
                serve(request -> Reply.of(502, "")),
                builder -> builder.resolver(resolver).settle(Duration.ZERO));
        for (int i = 0; i < answers.size(); i++) {
            post().key("k" + i).send();
            assertThat(post().key("k" + i).send().summary()).isEqualTo("502 outcome-unknown");
        }
        assertThat(inquiries).hasSameSizeAs(answers);
        assertThat(arrivals).hasSameSizeAs(answers);
    }

    @Test
    void aResolverThatIsDownLeavesTheDoubt() throws Exception {
        URI nobody = URI.create("http://127.0.0.1:" + Ports.free());
        start(serve(doubtfulAtFirst), builder -> builder.resolver(nobody).settle(Duration.ZERO));
        post().key("k").send();
        assertThat(post().key("k").send().summary()).isEqualTo("502 outcome-unknown");
    }

    @Test
    void anotherCredentialOrRequestCannotMakeTheGatewayAsk() throws Exception {
        URI resolver = resolver(inquiry -> NOT_HAPPENED);
        start(serve(doubtfulAtFirst), builder -> builder.resolver(resolver).settle(Duration.ZERO));
        post().key("k").send();
        assertThat(post().key("k").with("X-API-Key", "other").send().summary()).isEqualTo("422 credential-changed");
        assertThat(post().key("k").body("other").send().summary()).isEqualTo("422 key-reused");
        assertThat(inquiries).isEmpty();
    }

    private URI resolver(Handler answer) throws IOException {
        HandlerServer server = closing(HandlerServer.start(inquiry -> {
            inquiries.add(inquiry);
            return answer.handle(inquiry);
        }));
        return server.url().resolve("/resolve");
    }
}

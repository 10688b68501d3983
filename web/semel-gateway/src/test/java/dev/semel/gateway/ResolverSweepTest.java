package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.Call;
import dev.semel.RecordInfo;
import dev.semel.State;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.testing.http.Handler;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ResolverSweepTest extends GatewayFixture {
    private static final Reply NOT_HAPPENED = Reply.of(200, "{\"outcome\":\"not-happened\"}");
    private static final Reply HAPPENED = Reply.of(200, "{\"outcome\":\"happened\",\"status\":201,\"body\":\"found\"}");
    private static final Map<String, String> OWN = Map.of("Authorization", "Bearer gateway");

    private final List<ReceivedRequest> inquiries = new CopyOnWriteArrayList<>();
    private final Handler doubtful = request -> Reply.of(502, "");

    @Test
    void aDoubtIsSettledWithoutARetryAndWithTheGatewaysOwnCredential() throws Exception {
        URI resolver = resolver(inquiry -> HAPPENED);
        start(
                serve(doubtful),
                builder -> builder.resolver(resolver).resolverSweep(true).resolverHeaders(OWN));
        Sender payment = post().key("k").with("Authorization", "Bearer ann").with("Cookie", "sid=ann");
        payment.send();

        until(() -> records(State.COMPLETED).size() == 1);
        assertThat(inquiries).singleElement().satisfies(inquiry -> {
            assertThat(inquiry).hasToString("GET /?key=k");
            assertThat(inquiry.headers("Authorization")).containsExactly("Bearer gateway");
            assertThat(inquiry.headers("Cookie")).isEmpty();
            assertThat(inquiry.headers("Semel-Downstream-Key"))
                    .isEqualTo(arrivals.get(0).headers("Semel-Downstream-Key"));
        });
        assertThat(payment.send()).hasToString("201 replayed found");
        assertThat(arrivals)
                .singleElement()
                .matches(sent -> sent.headers("Authorization").equals(List.of("Bearer ann")));
        until(() -> gateway.stats().bufferedBytes() == 0);
    }

    @Test
    void aRefusalOfTheGatewayIsNoAnswerWhateverItsBody() throws Exception {
        URI resolver = resolver(inquiry -> Reply.of(
                Integer.parseInt(inquiry.target().substring(6, 9)),
                (inquiry.target().endsWith("n") ? NOT_HAPPENED : HAPPENED).body()));
        start(
                serve(doubtful),
                builder -> builder.resolver(resolver).resolverSweep(true).settle(Duration.ZERO));
        List<String> keys = List.of("401n", "403n", "404n", "401h", "403h", "404h");
        keys.forEach(key -> post().key(key).send());

        until(() -> keys.stream().allMatch(key -> timesAsked("/?key=" + key) >= 2));
        assertThat(records(State.IN_DOUBT)).hasSameSizeAs(keys);
    }

    @Test
    void eachRecordGoesToItsOwnRoutesResolverUnderThatRoutesSettleDelay() throws Exception {
        URI resolver = resolver(inquiry -> NOT_HAPPENED);
        URI other = serve(doubtful);
        start(
                serve(doubtful),
                builder -> builder.resolver(resolver.resolve("/top"))
                        .resolverSweep(true)
                        .settle(Duration.ZERO)
                        .route(
                                "/slow",
                                route -> route.resolver(resolver.resolve("/slow"))
                                        .settle(Duration.ofHours(1)))
                        .route("/off", route -> route.resolverSweep(false))
                        .route("/other", route -> route.upstream(other))
                        .route("/pay", route -> route.methods("DELETE").onDoubt(OnDoubt.HOLD))
                        .route("/long/*/other", route -> route.upstream(other)));
        String padding = "x".repeat(200);
        request("DELETE", "/pay").key("held").send();
        request("POST", "/long/" + padding + "/other").key("uncertain").send();
        List.of("off", "other", "slow", "pay")
                .forEach(key -> request("POST", "/" + key).key(key).send());
        request("POST", "/pay/" + padding).key("certain").send();

        until(() -> records(State.IN_DOUBT).size() <= 5 && inquiries.size() >= 3);
        // One more record shows that a whole later round has passed over the others.
        post().key("last").send();
        until(() -> timesAsked("/top?key=last") == 1 && records(State.IN_DOUBT).size() <= 5);

        assertThat(inquiries)
                .map(ReceivedRequest::target)
                .containsExactlyInAnyOrder("/slow?key=slow", "/top?key=pay", "/top?key=certain", "/top?key=last");
        assertThat(records(State.IN_DOUBT))
                .map(RecordInfo::key)
                .containsExactlyInAnyOrder("held", "uncertain", "off", "other", "slow");
        assertThat(request("POST", "/_semel/keys/pay/cancel").send().text()).contains("cancelled");
    }

    @Test
    void theRecordOfAFilterInTheSameNamespaceIsLeftAlone() throws Exception {
        URI resolver = resolver(inquiry -> NOT_HAPPENED);
        start(
                serve(doubtful),
                builder -> builder.resolver(resolver).resolverSweep(true).settle(Duration.ZERO));
        StoredResponse.operation(semel, HttpRules.defaults())
                .build()
                .tryRun(Call.of("filter").caller("user ann").reference("POST /pay"), attempt -> {
                    throw new IOException("the bank hung up");
                });
        for (String key : List.of("first", "last")) {
            post().key(key).send();
            until(() -> timesAsked("/?key=" + key) == 1);
        }

        assertThat(timesAsked("/?key=filter")).isZero();
    }

    @Test
    void aResolverThatHangsHoldsUpNoOtherRoute() throws Exception {
        URI hanging = resolver(inquiry -> {
            release.await();
            return HAPPENED;
        });
        URI quick = resolver(inquiry -> HAPPENED);
        start(
                serve(doubtful),
                builder -> builder.resolverSweep(true)
                        .route("/hangs", route -> route.resolver(hanging))
                        .route("/pay", route -> route.resolver(quick)));
        for (int i = 0; i < 6; i++) {
            request("POST", "/hangs").key("h" + i).send();
        }
        until(() -> inquiries.size() == 4);
        post().key("k").send();

        until(() -> records(State.COMPLETED).size() == 1);
        release.countDown();
        until(() -> records(State.COMPLETED).size() == 7);
    }

    @Test
    void theHeadersGoWithARetrysQuestionTooButNeverToAnotherServer() throws Exception {
        URI top = resolver(inquiry -> HAPPENED);
        URI elsewhere = resolver(inquiry -> HAPPENED);
        start(
                serve(doubtful),
                builder -> builder.resolver(top)
                        .resolverHeaders(OWN)
                        .route("/same", route -> route.resolver(top.resolve("/same")))
                        .route("/elsewhere", route -> route.resolver(elsewhere)));
        for (String path : List.of("/same", "/same", "/elsewhere", "/elsewhere")) {
            request("POST", path).key(path).with("Authorization", "Bearer ann").send();
        }

        assertThat(inquiries)
                .map(inquiry -> inquiry.headers("Authorization"))
                .containsExactly(List.of("Bearer gateway"), List.of("Bearer ann"));
    }

    @Test
    void settingsThatWouldDoNothingOrAskWithoutTheCredentialAreRefused() {
        URI url = URI.create("http://127.0.0.1:1");
        List<Gateway.Builder> builders = List.of(
                Gateway.builder(semel, url).resolverSweep(true),
                Gateway.builder(semel, url).resolverHeaders(OWN),
                Gateway.builder(semel, url)
                        .resolver(url)
                        .route("/a", route -> route.keySpace("a").resolverSweep(true)),
                Gateway.builder(semel, url)
                        .resolver(url)
                        .resolverHeaders(OWN)
                        .resolverSweep(true)
                        .route("/a", route -> route.resolver(URI.create("http://127.0.0.1:2"))));

        builders.forEach(builder -> assertThatIllegalArgumentException()
                .isThrownBy(builder::describe)
                .withMessageContaining("resolver-"));
    }

    private long timesAsked(String target) {
        return inquiries.stream()
                .filter(inquiry -> inquiry.target().equals(target))
                .count();
    }

    private URI resolver(Handler answer) throws IOException {
        return closing(HandlerServer.start(inquiry -> {
                    inquiries.add(inquiry);
                    return answer.handle(inquiry);
                }))
                .url();
    }
}

package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.semel.Call;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.client.Result;
import dev.semel.http.client.RetryingClient;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What the HTTP contract's cases leave out: routes, and records of release 0.1.0. */
class CancelTest extends GatewayFixture {

    @Test
    void routesThatTreatAKeyDifferentlyNeedThePath() throws Exception {
        URI upstream = serve(counting);
        List<Consumer<RouteBuilder>> differences = List.of(
                route -> route.keySpace("own"),
                route -> route.rules(rules -> rules.callerHeader("X-User")),
                route -> route.rules(rules -> rules.credentialHeaders("X-User")));
        for (int i = 0; i < differences.size(); i++) {
            Consumer<RouteBuilder> difference = differences.get(i);
            String path = "/own" + i;
            gateway = closing(Gateway.builder(
                            closing(Semel.builder(store).namespace("n" + i).build()), upstream)
                    .listen("127.0.0.1", 0)
                    .route(path, difference)
                    .start());

            assertThat(cancel("").send().text()).contains("request-invalid", "?path=");
            assertThat(cancel("?path=" + path + "%3Fa=1")
                            .with("X-User", "ann")
                            .send()
                            .text())
                    .contains("\"cancelled\"");
            assertThat(request("POST", path + "?a=1")
                            .key("k")
                            .with("X-User", "ann")
                            .send()
                            .summary())
                    .isEqualTo("410 key-cancelled");
        }
        assertThat(arrivals).isEmpty();
    }

    @Test
    void methodsThatTreatAKeyDifferentlyNeedTheMethod() throws Exception {
        start(
                serve(counting),
                builder ->
                        builder.route("/pay", route -> route.methods("DELETE").keySpace("refunds")));

        assertThat(cancel("?path=/pay").send().text()).contains("request-invalid", "&method=");
        assertThat(cancel("?path=/pay&method=delete").send().status()).isEqualTo(200);
        assertThat(request("DELETE", "/pay").key("k").send().summary()).isEqualTo("410 key-cancelled");
        assertThat(post().key("k").send().summary()).isEqualTo("201");
    }

    @Test
    void webhooksAndKeysInABodyCannotBeCancelled() throws Exception {
        start(
                serve(counting),
                builder ->
                        builder.route("/hook", RouteBuilder::webhook).route("/body", route -> route.keyPointer("/id")));

        assertThat(List.of("", "?path=/hook", "?path=/HOOK/", "?path=/body"))
                .map(query -> cancel(query).send().summary())
                .containsOnly("400 request-invalid");
        assertThat(records(State.CANCELLED)).isEmpty();
    }

    @Test
    void withoutAPathTheLongestRetentionCounts() throws Exception {
        start(
                serve(counting),
                builder -> builder.route("/short", route -> route.retention(Duration.ofMinutes(1)))
                        .route("/long", route -> route.retention(Duration.ofDays(9))));
        cancel("").send();

        assertThat(records(State.CANCELLED).get(0).expiresAt().orElseThrow())
                .isAfter(Instant.now().plus(Duration.ofDays(8)));
    }

    @Test
    void aChangeOfKeysThatWouldHideACancellationIsRefused() throws Exception {
        URI upstream = serve(counting);
        start(upstream);
        cancel("?path=/pay").send();

        assertThatIllegalStateException()
                .isThrownBy(() -> start(upstream, builder -> builder.route("/pay", route -> route.keySpace("new"))));
    }

    @Test
    void aRecordOfTheFirstSchemeIsFoundByItsOwnCredential() throws Exception {
        start(serve(counting));
        Request first = new Request("POST", "/pay", null, Headers.NONE.with("Authorization", "Bearer ann"));
        Call old = new CallerIdentifier(HttpRules.defaults())
                .identify(Call.of("k"), "", first)
                .inSchemeV1()
                .get();
        StoredResponse.operation(semel, HttpRules.defaults())
                .build()
                .run(old.payload("any"), attempt -> StoredResponse.of(201, List.of(), new byte[0]));

        assertThat(cancel("")
                        .with("Authorization", "Bearer ann")
                        .with("X-New", "1")
                        .send()
                        .text())
                .contains("completed");
        assertThat(cancel("").with("Authorization", "Bearer bob").send().summary())
                .isEqualTo("422 credential-changed");
    }

    @Test
    void aKeyThatAProxyHasChangedInThePathIsNotReportedAsCancelled() throws Exception {
        start(serve(counting));
        URI proxy = closing(HandlerServer.start(received -> {
                    if (received.target().equals("/pay")) {
                        post().key("/k").send();
                        return Reply.of(504, "");
                    }
                    // As nginx does when proxy_pass has a path: it decodes the path and merges its slashes.
                    String[] target = received.target().split("\\?", 2);
                    String path = target[0].replace("%2F", "/").replaceAll("/+", "/");
                    var answer = request("POST", path + "?" + target[1]).send();
                    return Reply.of(answer.status(), answer.text());
                }))
                .url();
        RetryingClient client = RetryingClient.builder(HttpClient.newHttpClient())
                .maxTries(1)
                .tryTimeout(TIMEOUT)
                .cancelAtDeadline(TIMEOUT)
                .build();

        Result result = client.send(
                HttpRequest.newBuilder(proxy.resolve("/pay"))
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .build(),
                "/k");

        assertThat(arrivals).hasSize(1);
        assertThat(result).isInstanceOf(Result.Unknown.class);
    }

    private Sender cancel(String query) {
        return request("POST", "/_semel/keys/k/cancel" + query);
    }
}

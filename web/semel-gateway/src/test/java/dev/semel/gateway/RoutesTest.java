package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.State;
import dev.semel.gateway.internal.config.RequestPaths;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutesTest extends GatewayFixture {

    @Test
    void theFirstRouteThatMatchesPathAndMethodTakesTheRequest() throws Exception {
        URI one = serve(request -> Reply.of(200, "one"));
        URI two = serve(request -> Reply.of(200, "two"));
        start(
                serve(request -> Reply.of(200, "rest")),
                builder -> builder.route("/a/*/c", route -> route.methods("put").upstream(one))
                        .route("/a/**", route -> route.upstream(two)));

        assertThat(request("PUT", "/a/b/c").key("1").send().text()).isEqualTo("one");
        assertThat(request("PUT", "/a/b%2Fb/c").send().text()).isEqualTo("one");
        assertThat(request("POST", "/a/b/c").send().text()).isEqualTo("two");
        assertThat(request("PUT", "/a/b/c/d").send().text()).isEqualTo("two");
        assertThat(request("GET", "/a").send().text()).isEqualTo("two");
        assertThat(request("GET", "/ab").send().text()).isEqualTo("rest");
    }

    @Test
    void noSpellingOfAPathEscapesItsRoute() throws Exception {
        start(serve(counting), builder -> builder.route("/v1/café", RoutesTest::strict));
        for (String path : List.of(
                "/v1/caf%C3%A9",
                "/V1/CAF%c3%a9/",
                "/v1/caf\u00c3\u00a9",
                "//v1///caf%C3%A9//",
                "/%76%31/./caf%C3%A9/.",
                "/../v1/x/../caf%C3%A9",
                "/v1/x/%2E%2e/caf%C3%A9",
                "/v1;a/caf%C3%A9;jsessionid=1",
                "/v1%2Fcaf%C3%A9?a=/b",
                "/v1\\caf%C3%A9",
                "/v1/caf%C3%A9#top",
                "http://gateway.test/v1/caf%C3%A9")) {
            assertThat(answerTo(path)).as(path).contains("key-missing");
        }
        assertThat(arrivals).isEmpty();
    }

    @Test
    void randomSpellingsHaveOneCanonicalPath() {
        List<String> slashes = List.of("/", "//", "/./", "/%2e/", "/x/../", "%2F", "\\", ";p=1/");
        Random random = new Random(3);
        for (int i = 0; i < 2_000; i++) {
            StringBuilder path = new StringBuilder();
            for (char c : "/pay/7".toCharArray()) {
                char cased = random.nextBoolean() ? Character.toUpperCase(c) : c;
                String letter = random.nextBoolean() ? "%" + Integer.toHexString(cased) : "" + cased;
                path.append(c == '/' ? slashes.get(random.nextInt(slashes.size())) : letter);
            }
            assertThat(RequestPaths.canonical(path.toString())).as("%s", path).isEqualTo("/pay/7");
        }
        assertThat(RequestPaths.canonical("/100%/%zz/%2")).isEqualTo("/100%/%zz/%2");
    }

    @Test
    void aPathThatStepsOutOfARouteIsRefusedAndOthersAreForwardedAsSent() throws Exception {
        start(
                script(upstream -> upstream.respond(200, upstream.readMessage())),
                builder -> builder.route("/open/**", route -> {}).route("/pay/**", RoutesTest::strict));

        assertThat(List.of(answerTo("/open/../pay"), answerTo("/pay/../open"), answerTo("/open/x%2F..%2F..%2Fpay")))
                .allMatch(answer -> answer.contains("request-invalid"));
        assertThat(answerTo("/Open/a/../%62")).contains("POST /Open/a/../%62 ");
    }

    @Test
    void aStepUpThatLeadsIntoARouteOnSomeServersIsRefused() throws Exception {
        start(serve(counting), builder -> builder.route("/v1/pay", RoutesTest::strict));
        for (String path : List.of("/v1//../pay", "/v1/a%2Fb/../pay", "/v1/;a/../pay", "/v1/%2e%2e/../pay")) {
            assertThat(answerTo(path)).as(path).contains("request-invalid");
        }
        assertThat(arrivals).isEmpty();
    }

    @Test
    void aRouteInheritsWhatTheGatewayIsGivenLater() throws Exception {
        start(
                serve(counting),
                builder -> builder.route("/pay", route -> route.retention(Duration.ofDays(9)))
                        .rules(rules -> rules.requireKey(true)));

        assertThat(post().send().summary()).isEqualTo("400 key-missing");
        post().key("k").send();
        assertThat(records(State.COMPLETED).get(0).expiresAt().orElseThrow())
                .isAfter(Instant.now().plus(Duration.ofDays(8)));
    }

    @Test
    void routesShareKeysUnlessTheirKeysComeFromElsewhereOrTheyHaveAName() throws Exception {
        start(
                serve(counting),
                builder -> builder.route("/shared", RoutesTest::strict)
                        .route("/named", route -> route.keySpace("named"))
                        .route("/header", route -> route.rules(rules -> rules.keyHeader("X-Id")))
                        .route("/body", route -> route.keyPointer("/id")));

        assertThat(List.of("/pay", "/shared", "/named", "/header", "/body"))
                .map(path -> request("POST", path)
                        .key("1")
                        .with("X-Id", "1")
                        .json("{\"id\":1}")
                        .send()
                        .summary())
                .containsExactly("201", "422 key-reused", "201", "201", "201");
    }

    @Test
    void aBodyWithoutAKeyPassesThroughWhole() throws Exception {
        start(serve(counting), builder -> builder.route("/pay", route -> route.keyPointer("/id")));
        byte[] body = randomBytes(200 * KIB);

        assertThat(List.of(post().body(body), post().chunked(body)))
                .allSatisfy(request -> assertThat(request.send().summary()).isEqualTo("201"));
        assertThat(arrivals).map(ReceivedRequest::body).containsExactly(body, body);
        assertThat(records(State.COMPLETED)).isEmpty();
        until(() -> gateway.stats().bufferedBytes() == 0);
    }

    @Test
    void aKeyInTheHeaderIsRefusedWhereOnlyTheBodyIsRead() throws Exception {
        start(serve(counting), builder -> builder.route("/pay", route -> route.keyPointer("/id")));

        assertThat(List.of(request("DELETE", "/pay"), post().json("{\"id\":null}"), post().body("id=7")))
                .map(request -> request.key("k").send())
                .allSatisfy(reply -> {
                    assertThat(reply.summary()).isEqualTo("400 key-missing");
                    assertThat(reply.text()).contains("/id", "Idempotency-Key");
                });
        assertThat(arrivals).isEmpty();
        assertThat(request("DELETE", "/pay").send().summary()).isEqualTo("201");
        assertThat(request("GET", "/pay").key("k").send().summary()).isEqualTo("201");
    }

    @Test
    void aSecretResponseIsNeverStoredNotEvenFromAResolver() throws Exception {
        URI resolver =
                serve(question -> Reply.of(200, "{\"outcome\":\"happened\",\"status\":201,\"body\":\"secret\"}"));
        URI upstream = serve(request ->
                Reply.of(request.text().isEmpty() ? 201 : 502, "secret").with("X-Token", "secret"));
        start(
                upstream,
                builder -> builder.route(
                        "/pay", route -> route.resolver(resolver).rules(rules -> rules.storeBody(false))));

        assertThat(post().key("a").send()).hasToString("201 secret");
        post().key("b").body("lost").send();

        assertThat(List.of(post().key("a").send(), post().key("b").body("lost").send()))
                .allSatisfy(retry -> {
                    assertThat(retry.summary()).isEqualTo("410 response-not-stored");
                    assertThat(retry.text() + retry.headers()).contains("201").doesNotContain("secret");
                });
    }

    @Test
    void aDoubtPolicyIsNotInheritedByAnotherService() throws Exception {
        URI other = serve(request -> Reply.of(502, "other"));
        start(
                serve(request -> Reply.of(502, "own")),
                builder -> builder.onDoubt(OnDoubt.RERUN)
                        .route("/own", RoutesTest::strict)
                        .route("/other", route -> route.upstream(other)));
        for (String path : List.of("/own", "/own", "/other", "/other")) {
            request("POST", path).key(path).send();
        }
        assertThat(arrivals).map(ReceivedRequest::target).containsExactly("/own", "/own", "/other");
    }

    @Test
    void traceHeadersReachTheUpstreamAndTheResolverAndMayChangeOnARetry() throws Exception {
        URI service = serve(request -> Reply.of(502, ""));
        start(service, builder -> builder.resolver(service));

        post().with("traceparent", "0").with("tracestate", "a=1").send();
        post().key("k").with("traceparent", "1").with("tracestate", "a=1").send();
        post().key("k").with("traceparent", "2").with("tracestate", "a=1").send();

        assertThat(arrivals)
                .map(arrival -> arrival.method() + arrival.headers("traceparent") + arrival.headers("tracestate"))
                .containsExactly("POST[0][a=1]", "POST[1][a=1]", "GET[2][a=1]");
    }

    @Test
    void theStatusRouteFindsTheCallersOwnRecordOnAnyRoute() throws Exception {
        start(
                serve(request -> Reply.of(request.target().equals("/pay") ? 201 : 200, "")),
                builder -> builder.route("/users/**", route -> route.rules(rules -> rules.callerHeader("X-User")))
                        .route("/hook", route -> route.webhook())
                        .route("/hooks/*", route -> route.webhook()));
        request("POST", "/users/1").key("u").with("X-User", "ada").send();
        request("POST", "/hook").key("h").send();
        request("POST", "/hooks/a").key("w").send();

        assertThat(status("u").with("X-User", "ada").send().text()).contains("completed");
        assertThat(status("u").with("X-User", "bob").send().status()).isEqualTo(404);
        assertThat(status("h").send().text()).contains("completed");
        assertThat(status("h").with("Authorization", "a payer").send().status()).isEqualTo(404);
        assertThat(status("w?path=%2Fhooks%2Fa").send().text()).contains("completed");
        assertThat(status("w?path=/hooks/b").send().status()).isEqualTo(404);

        post().key("h").send();
        assertThat(status("h").send().summary()).isEqualTo("400 request-invalid");
        assertThat(status("h?path=/pay").send().text()).contains("201");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "pay", "/pay?a", "/pay*", "/**/pay", "/pay/{id}", "/pay/:id", "/a/../b"})
    void aPathThatWouldNotMatchWhatItSeemsToIsRefused(String path) {
        Gateway.Builder builder = Gateway.builder(semel, URI.create("http://127.0.0.1:1"));
        assertThatIllegalArgumentException().isThrownBy(() -> builder.route(path, RoutesTest::strict));
    }

    @Test
    void aRouteThatCanNeverMatchIsRefused() {
        Gateway.Builder builder = Gateway.builder(semel, URI.create("http://127.0.0.1:1"))
                .route("/a/*", route -> route.methods("POST"))
                .route("/a/b", RoutesTest::strict)
                .route("/a/*/**", RoutesTest::strict);
        assertThat(builder.describe()).contains("Route /a/*/**");
        assertThatIllegalArgumentException()
                .isThrownBy(builder.route("/A/c/", RoutesTest::strict)::start)
                .withMessageStartingWith("Route /a/c: An earlier route");
    }

    private static void strict(RouteBuilder route) {
        route.rules(rules -> rules.requireKey(true));
    }

    private Sender status(String keyAndQuery) {
        return request("GET", "/_semel/keys/" + keyAndQuery);
    }

    private String answerTo(String target) throws IOException {
        return sendHead("POST " + target).readMessage();
    }
}

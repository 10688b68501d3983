package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForwardingTest extends GatewayFixture {

    @ParameterizedTest
    @ValueSource(strings = {"Idempotency-Key: k", "X-No-Key: k"})
    void theUpstreamLearnsWhoAskedAndSeesNoHopByHopHeaders(String key) throws Exception {
        start(serve(counting));
        sendHead(
                        "POST /pay",
                        key,
                        "X-Forwarded-For: 192.0.2.1",
                        "Connection: keep-alive, X-Hop, Upgrade",
                        "X-Hop: 1",
                        "Upgrade: h2c",
                        "Traceparent: 00-1",
                        "X-Twice: 1",
                        "X-Twice: 2")
                .readMessage();
        ReceivedRequest arrival = arrivals.get(0);
        assertThat(arrival.headers("Host")).containsExactly("localhost");
        assertThat(arrival.headers("X-Forwarded-For")).containsExactly("192.0.2.1, 127.0.0.1");
        assertThat(arrival.headers("X-Forwarded-Host")).containsExactly("localhost");
        assertThat(arrival.headers("X-Forwarded-Proto")).containsExactly("http");
        assertThat(arrival.headers("Traceparent")).containsExactly("00-1");
        assertThat(arrival.headers("X-Twice")).containsExactly("1", "2");
        assertThat(List.of("X-Hop", "Upgrade", "Accept-Encoding", "Transfer-Encoding"))
                .flatMap(arrival::headers)
                .isEmpty();
    }

    @Test
    void aProtectedRequestOffersTheServiceOnlyCodingsThatAReplayCanUnpack() throws Exception {
        start(serve(counting));
        for (String offered : List.of("gzip, deflate, br, zstd", "br", "br;q=1, *;q=0.5", "gzip,identity;q=0.1")) {
            post().key("k" + arrivals.size()).with("Accept-Encoding", offered).send();
        }
        post().with("Accept-Encoding", "br").send();

        assertThat(arrivals)
                .flatMap(arrival -> arrival.headers("Accept-Encoding"))
                .containsExactly("gzip, deflate", "identity", "gzip, deflate", "gzip,identity;q=0.1", "br");
    }

    @Test
    void theUpstreamMayGetItsOwnHostName() throws Exception {
        URI upstream = serve(counting);
        start(upstream, builder -> builder.preserveHost(false));
        sendHead("GET /", "X-Forwarded-Proto: https").readMessage();
        assertThat(arrivals.get(0).headers("Host")).containsExactly(upstream.getAuthority());
        assertThat(arrivals.get(0).headers("X-Forwarded-Proto")).containsExactly("https");
    }

    @Test
    void theDownstreamKeyIsTheGatewaysOwnAndTheSameOnARerun() throws Exception {
        start(serve(request -> Reply.of(504, "")), builder -> builder.onDoubt(OnDoubt.RERUN));
        for (String key : List.of("a", "a", "b")) {
            post().key(key).with("Semel-Downstream-Key", "forged").send();
        }
        post().with("Semel-Downstream-Key", "forged")
                .with("semel_downstream_key", "forged")
                .send();
        assertThat(arrivals.get(3).headers("Semel_Downstream_Key")).isEmpty();

        List<UUID> keys = arrivals.stream()
                .flatMap(arrival -> arrival.headers("Semel-Downstream-Key").stream())
                .map(UUID::fromString)
                .toList();
        assertThat(keys).hasSize(3);
        assertThat(keys.get(0)).isEqualTo(keys.get(1)).isNotEqualTo(keys.get(2));
    }

    @Test
    void theBasePathGoesBeforeATargetThatIsOtherwiseUntouched() throws Exception {
        start(URI.create(serve(counting) + "/api/v1/"));
        sendHead("GET /a%2Fb//c..d?x=%20&x=../1").readMessage();
        sendHead("POST http://gateway.test/absolute?q", "Idempotency-Key: k").readMessage();
        sendHead("GET /caf\u00c3\u00a9").readMessage();
        assertThat(arrivals)
                .map(ReceivedRequest::target)
                .containsExactly("/api/v1/a%2Fb//c..d?x=%20&x=../1", "/api/v1/absolute?q", "/api/v1/caf%C3%A9");
    }

    @Test
    void aRequestCannotClimbOutOfTheBasePath() throws Exception {
        start(URI.create(serve(counting) + "/api"));
        for (String line : List.of("GET /../admin", "GET /a/%2e%2E/..", "GET /..%2fadmin", "GET /..;/x", "GET admin")) {
            assertThat(sendHead(line).readMessage()).as(line).contains(" 400 ", "request-invalid");
        }
        assertThat(arrivals).isEmpty();
    }

    @Test
    void theGatewayKeepsNoCookiesAndUnzipsNothing() throws Exception {
        start(serve(request -> Reply.of(200, "not really gzip")
                .with("Content-Encoding", "gzip")
                .with("Set-Cookie", "a=1")));
        assertThat(post().key("a").send().text()).isEqualTo("not really gzip");
        assertThat(post().send().text()).isEqualTo("not really gzip");
        assertThat(arrivals.get(1).headers("Cookie")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Idempotency-Key: k", "X-No-Key: k"})
    void aClientThatExpectsContinueIsInvited(String key) throws Exception {
        start(serve(request -> Reply.of(201, request.text())));
        Wire client = sendHead("POST /pay", key, "Expect: 100-continue", "Content-Length: 5");
        assertThat(client.readHead()).startsWith("HTTP/1.1 100");
        client.send("hello");
        assertThat(client.readMessage()).startsWith("HTTP/1.1 201").endsWith("hello");
    }

    @Test
    void aClientThatExpectsContinueIsRefusedBeforeItUploads() throws Exception {
        start(serve(counting));
        Wire client = sendHead("POST /pay", "Idempotency-Key: k", "Expect: 100-continue", "Content-Length: 99999999");
        assertThat(client.readMessage()).startsWith("HTTP/1.1 413").containsIgnoringCase("connection: close");
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrderEvenAfterARefusalWithAnUnreadBody() throws Exception {
        start(serve(counting));
        Wire client = closing(Wire.to(gateway.port()));
        String template = "POST /pay HTTP/1.1\r\nHost: a\r\nIdempotency-Key: %s\r\nContent-Length: 2\r\n\r\n{}";
        client.send(template.formatted("k") + template.formatted("bad key") + template.formatted("k")
                + "GET / HTTP/1.1\r\nHost: a\r\n\r\n");
        assertThat(client.readMessage()).endsWith("run 1");
        assertThat(client.readMessage()).contains("key-invalid");
        assertThat(client.readMessage()).contains("Idempotent-Replayed: true").endsWith("run 1");
        assertThat(client.readMessage()).endsWith("run 2");
    }

    @Test
    void responsesThatHaveNoBodyKeepTheirHeadersAndTheConnection() throws Exception {
        start(script(upstream -> {
            while (true) {
                switch (upstream.readHead().split(" ", -1)[1]) {
                    case "/sized" -> upstream.sendHead("HTTP/1.1 200 OK", "Content-Length: 500");
                    case "/cached" -> upstream.sendHead("HTTP/1.1 304 Not Modified", "ETag: \"1\"");
                    case "/chunked" -> upstream.sendHead("HTTP/1.1 200 OK", "Transfer-Encoding: chunked");
                    default -> upstream.respond(200, "last");
                }
            }
        }));
        Wire client = sendHead("HEAD /sized");
        assertThat(client.readHead()).containsIgnoringCase("content-length: 500");
        client.sendHead("GET /cached HTTP/1.1", "Host: a");
        assertThat(client.readHead()).startsWith("HTTP/1.1 304").doesNotContainIgnoringCase("content-length");
        client.sendHead("HEAD /chunked HTTP/1.1", "Host: a");
        assertThat(client.readHead()).startsWith("HTTP/1.1 200").doesNotContainIgnoringCase("content-length");
        client.sendHead("GET / HTTP/1.1", "Host: a");
        assertThat(client.readMessage()).startsWith("HTTP/1.1 200").endsWith("last");
    }

    @Test
    void anUpstreamOnLocalhostIsFound() throws Exception {
        start(URI.create("http://localhost:" + serve(counting).getPort()));
        assertThat(post().key("k").send().summary()).isEqualTo("201");
    }
}

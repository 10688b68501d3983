package dev.semel.testing.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whom a record answers when nobody has said how the service knows its callers. */
abstract class CallerCases extends Cases {
    private static final String REFUSED = "422 credential-changed";

    CallerCases(HttpContract contract) {
        super(contract);
    }

    @Test
    void aTokenInAnyHeaderKeepsOtherUsersOut() throws Exception {
        deploy(counting);
        Sender request = post().key("k").json("{}");
        assertThat(request.with("X-Token", "ann").send().summary()).isEqualTo("201");
        assertThat(request.with("X-Token", "bob").send().summary()).isEqualTo(REFUSED);
        assertThat(request.send().summary()).isEqualTo(REFUSED);
        assertThat(request.with("X-Token", "ann").send().summary()).isEqualTo("201 replayed");
        assertThat(received).hasSize(1);
    }

    @Test
    void oneTokenThatActsForTwoAccountsGetsNeitherTheOthersResponse() throws Exception {
        deploy(counting);
        for (String header : List.of("Stripe-Account", "X-Organization-Id", "X-Forwarded-User", "X-Forwarded-Host")) {
            Sender request = post().key(header).with("Authorization", "Bearer platform");
            assertThat(request.with(header, "north").send().summary()).isEqualTo("201");
            assertThat(request.with(header, "south").send().summary()).isEqualTo(REFUSED);
        }
    }

    @Test
    void aSessionCookieCountsBesideASharedApiKey() throws Exception {
        deploy(counting);
        Sender request = post().key("k").with("X-API-Key", "web-app");
        assertThat(request.with("Cookie", "sid=ann").send().summary()).isEqualTo("201");
        assertThat(request.with("Cookie", "sid=bob").send().summary()).isEqualTo(REFUSED);
    }

    @Test
    void aHostsNameCountsButNotItsPortOrAnAddress() throws Exception {
        deploy(counting);
        assertThat(statusAt("acme.example", "named")).isEqualTo("201");
        assertThat(statusAt("globex.example", "named")).isEqualTo("422");
        assertThat(statusAt("ACME.example:8443", "named")).isEqualTo("201");
        for (String host : List.of("10.0.0.1:8080", "10.0.0.2", "[::1]:8081", "localhost:8082")) {
            assertThat(statusAt(host, "unnamed")).isEqualTo("201");
        }
        assertThat(received).hasSize(2);
    }

    @Test
    void aRetryWithNewTracingProxyHeadersAndAnalyticsCookiesIsReplayed() throws Exception {
        deploy(counting);
        assertThat(tryNumber(1).send().summary()).isEqualTo("201");
        assertThat(tryNumber(2).send().summary()).isEqualTo("201 replayed");
        assertThat(post().key("k").with("Cookie", "sid=ann").send().summary()).isEqualTo("201 replayed");
    }

    @Test
    void theStatusRouteAnswersOnlyTheSenderWhoseQuestionHasNoBodyOrKeyHeader() throws Exception {
        deploy(counting);
        post().key("k")
                .with("X-Token", "ann")
                .with("Origin", "https://shop.example")
                .with("X-CSRF-Token", "abc")
                .with("If-Match", "\"7\"")
                .json("{}")
                .send();
        Sender question = request("GET", "/_semel/keys/k").with("Accept", "application/json");
        assertThat(question.with("X-Token", "ann").send().text()).contains("completed");
        assertThat(question.with("X-Token", "bob").send().summary()).isEqualTo("404 key-not-found");
        assertThat(question.send().summary()).isEqualTo("404 key-not-found");
    }

    private Sender tryNumber(int number) {
        return post().key("k")
                .with("Cookie", "_ga=GA1.1.%d; sid=ann; AWSALB=%<d; _ga_X1Y2=GS1.%<d; __cf_bm=%<d".formatted(number))
                .with("traceparent", "00-%032d-%<016d-01".formatted(number))
                .with("X-Request-Id", "r" + number)
                .with("X-Stainless-Retry-Count", "" + number)
                .with("X-Forwarded-For", "192.0.2." + number)
                .with("Forwarded", "for=192.0.2." + number + ";proto=https")
                .with("CF-Ray", number + "-FRA")
                .with("X-Amzn-Trace-Id", "Root=1-" + number)
                .with("X-Envoy-Attempt-Count", "" + number)
                .with("User-Agent", "app/" + number);
    }

    private String statusAt(String host, String key) throws IOException {
        try (Socket socket = sendHeadTo(host, "POST /pay HTTP/1.1", "Idempotency-Key: " + key, "Content-Length: 0")) {
            return new String(socket.getInputStream().readNBytes(12), ISO_8859_1).substring(9);
        }
    }
}

package dev.semel.http.client;

import static dev.semel.http.client.ScriptedServer.HANG_UP;
import static dev.semel.http.client.ScriptedServer.answer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.http.client.ScriptedServer.ReceivedRequest;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysAndMethodsTest extends ClientFixture {
    @ParameterizedTest
    @ValueSource(strings = {"POST", "PATCH", "LOCK"})
    void everyTryOfARequestHasItsKeyAndBodyAndTheNextRequestHasAnotherKey(String method) {
        server.plays(HANG_UP, answer(504), answer(201));
        HttpRequest request = server.request(method).build();

        String first = client().send(request).key().orElseThrow();
        String second = client().send(request).key().orElseThrow();

        assertThat(first).isNotEqualTo(second);
        assertThat(server.received).extracting(ReceivedRequest::key).containsExactly(first, first, first, second);
        assertThat(server.received).extracting(ReceivedRequest::body).containsOnly("pay 5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "HEAD", "OPTIONS", "PUT", "DELETE"})
    void anIdempotentMethodIsRetriedAsItIs(String method) {
        server.plays(answer(504), answer(200));

        assertThat(success(client().send(server.request(method).build())).status())
                .isEqualTo(200);
        assertThat(server.received).extracting(ReceivedRequest::key).containsExactly(null, null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"POST", "PATCH"})
    void withoutAKeyAWriteIsSentOnceByUsAndByTheJdkEvenWhenResumed(String method) {
        server.plays(HANG_UP);

        Result.Unknown unknown =
                unknown(client().sendWithoutKey(server.request(method).build()));

        assertThat(unknown(client().resume(unknown)).tries()).isZero();
        assertThat(server.received).extracting(ReceivedRequest::key).containsExactly((String) null);
    }

    @Test
    void theJdkDoesNotResendAPostWhenAPooledConnectionDies() {
        server.plays(
                socket -> {
                    ScriptedServer.raw("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
                            .play(socket);
                    socket.getInputStream().read();
                },
                answer(200));
        success(client().sendWithoutKey(server.post()));

        unknown(client().sendWithoutKey(server.post()));

        assertThat(server.received).hasSize(1);
    }

    @Test
    void whereTheJdkIsToldToResendWritesNoRefusalProvesFailure() {
        server.plays(answer(401));
        // The first call also makes the JDK read its settings, so that the property leaks into no other test.
        failure(client().send(server.post()));
        System.setProperty("jdk.httpclient.enableAllMethodRetry", "true");
        try {
            unknown(client().send(server.post()));
        } finally {
            System.clearProperty("jdk.httpclient.enableAllMethodRetry");
        }
    }

    @Test
    void aKeyThatIsAlreadyInTheRequestIsKept() {
        server.plays(HANG_UP, answer(201));

        Result result = client().send(server.request("POST")
                .header("idempotency-key", "\"a b\";v=1")
                .build());

        assertThat(result.key()).contains("a b");
        assertThat(server.received).extracting(ReceivedRequest::key).containsExactly("\"a b\";v=1", "\"a b\";v=1");
    }

    @Test
    void aKeyIsQuotedOnlyWhereItMustBeInTheHeaderThatIsConfigured() {
        server.plays(answer(201));
        RetryingClient client = builder().keyHeader("X-Request-Id").build();

        client.send(server.post(), "order:7/a");
        client.send(server.post(), "say \"a\\b\"");

        assertThat(server.received)
                .extracting(arrival -> arrival.headers().get("X-Request-Id"))
                .containsExactly("order:7/a", "\"say \\\"a\\\\b\\\"\"");
    }

    @Test
    void anyKeyReadsBackFromItsHeader() {
        KeyHeaderField header = new KeyHeaderField("Idempotency-Key");
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            String key = random.ints(1 + random.nextInt(8), 0, 7)
                    .mapToObj(i -> "a \"\\,;$".substring(i, i + 1))
                    .collect(Collectors.joining());
            if (!key.isBlank()) {
                assertThat(header.in(header.add(server.post(), key))).contains(key);
            }
        }
    }

    @Test
    void aRequestThatCannotBeRetriedSafelyIsRefusedBeforeAnythingIsSent() {
        RetryingClient client = client();
        HttpRequest keyed =
                server.request("POST").header("Idempotency-Key", "a").build();
        HttpRequest stream = server.request("PUT")
                .PUT(HttpRequest.BodyPublishers.ofInputStream(InputStream::nullInputStream))
                .build();

        for (String key : new String[] {"", " ", "é", "a\r\nb", "k".repeat(256)}) {
            refused(() -> client.send(server.post(), key), "1 to 255");
        }
        refused(() -> client.send(keyed, "b"), "another key");
        refused(() -> client.sendWithoutKey(keyed), "has a key");
        refused(() -> client.send(stream), "unknown length");
        refused(
                () -> client.send(
                        server.request("POST").header("Idempotency-Key", "").build()),
                "1 to 255");
        refused(
                () -> client.send(
                        server.request("POST").header("Idempotency-Key", "\"a").build()),
                "quote");
        refused(
                () -> client.send(server.request("POST")
                        .headers("Idempotency-Key", "a", "Idempotency-Key", "b")
                        .build()),
                "send one");
        assertThat(server.received).isEmpty();
    }

    @Test
    void badSettingsAreRefusedByName() {
        HttpClient redirecting = HttpClient.newBuilder()
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build();

        refused(() -> RetryingClient.builder(redirecting), "Redirect.NEVER");
        refused(() -> builder().deadline(Duration.ZERO), "deadline");
        refused(() -> builder().tryTimeout(Duration.ofDays(366)), "tryTimeout");
        refused(() -> builder().maxTries(0), "maxTries");
        refused(() -> builder().maxReplyBytes(-1), "maxReplyBytes");
        refused(() -> builder().backOff(Duration.ofSeconds(2), Duration.ofSeconds(1)), "longest");
        refused(() -> builder().keyHeader("two words"), "two words");
        refused(() -> StatusQuery.semel(HTTP, "keys/"), "path");
    }

    private static void refused(Runnable call, String message) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
    }
}

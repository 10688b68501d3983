package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.State;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.testing.http.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest extends GatewayFixture {
    private static final HttpRules SMALL =
            HttpRules.builder().maxRequestBytes(MIB).maxResponseBytes(MIB).build();

    /** It also limits the wait for a request's head, so it must leave a loaded machine the time to send one. */
    private static final Duration TIMEOUT = Duration.ofMillis(1500);

    @Test
    void pastTheBudgetLargeUploadsAreRefusedWhileSmallAndUnkeyedOnesRun() throws Exception {
        start(serve(counting), builder -> builder.rules(SMALL).bufferBudget(3 * MIB));
        Wire hog = sendHead("POST /pay", "Idempotency-Key: hog", "Content-Length: " + MIB);
        hog.send(new byte[MIB - 1]);
        until(() -> gateway.stats().bufferedBytes() == MIB - 1 + MemoryBudget.BASE_BYTES);

        Reply refusal = post().key("large").body(new byte[MIB]).send();
        assertThat(refusal.summary()).isEqualTo("503 overloaded");
        assertThat(refusal.headers("Retry-After")).containsExactly("1");
        assertThat(post().key("large").chunked(new byte[MIB]).send().summary()).isEqualTo("503 overloaded");
        assertThat(post().key("small").json("{}").send().text()).isEqualTo("run 1");
        assertThat(post().body(new byte[4 * MIB]).send().text()).isEqualTo("run 2");

        hog.close();
        until(() -> gateway.stats().bufferedBytes() == 0);
        assertThat(post().key("large").body(new byte[MIB]).send().text()).isEqualTo("run 3");
    }

    @Test
    void silentClientsThatDeclareLargeBodiesDoNotHoldTheBudget() throws Exception {
        start(serve(counting), builder -> builder.rules(SMALL).bufferBudget(3 * MIB));
        for (int i = 0; i < 5; i++) {
            sendHead("POST /pay", "Idempotency-Key: k" + i, "Content-Length: " + MIB);
        }
        until(() -> gateway.stats().bufferedBytes() == 5L * MemoryBudget.BASE_BYTES);
        assertThat(post().key("k").body(new byte[MIB]).send().summary()).isEqualTo("201");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void largeResponsesTakeTurnsForTheBudgetAndAreAllStored(boolean sized) throws Exception {
        byte[] body = randomBytes(MIB);
        start(
                script(upstream -> {
                    upstream.readMessage();
                    upstream.sendHead("HTTP/1.0 201 Created", sized ? "Content-Length: " + MIB : "X-Unsized: 1");
                    upstream.send(body);
                }),
                builder -> builder.rules(SMALL).bufferBudget(6 * MIB).upstreamTimeout(TIMEOUT.dividedBy(2)));
        List<CompletableFuture<Reply>> replies = IntStream.range(0, 12)
                .mapToObj(i -> post().key("k" + i).sendAsync())
                .toList();
        assertThat(replies).allMatch(reply -> Arrays.equals(reply.join().body(), body));
        for (int i = 0; i < replies.size(); i++) {
            assertThat(post().key("k" + i).send().summary()).isEqualTo("201 replayed");
        }
        until(() -> gateway.stats().bufferedBytes() == 0);
    }

    @Test
    void aResponseThatFindsNoRoomIsStreamedAndNeverRunAgain() throws Exception {
        byte[] body = randomBytes(MIB);
        start(
                serve(request -> Reply.of(201, body)),
                builder -> builder.rules(SMALL).bufferBudget(3 * MIB).upstreamTimeout(Duration.ofSeconds(6)));
        assertThat(Arrays.equals(post().key("k").send().body(), body)).isTrue();
        assertThat(post().key("k").send().summary()).isEqualTo("410 response-not-stored");
    }

    @Test
    void replaysToClientsThatDoNotReadCountAgainstTheBudget() throws Exception {
        start(
                serve(request -> Reply.of(201, new byte[8 * MIB])),
                builder -> builder.bufferBudget(30 * MIB).rules(rules -> rules.credentialHeaders("Authorization")));
        post().key("k").send();
        until(() -> gateway.stats().bufferedBytes() == 0);
        for (int i = 0; i < 3; i++) {
            assertThat(sendHead("POST /pay", "Idempotency-Key: k").readHead()).startsWith("HTTP/1.1 201");
        }
        assertThat(post().key("k").send().summary()).isEqualTo("503 overloaded");
        assertThat(post().key("k").body("other").send().summary()).isEqualTo("422 key-reused");
    }

    @Test
    void clientsThatStallAtAnyPointAreDroppedAndHoldNothing() throws Exception {
        start(
                serve(request -> Reply.of(201, new byte[request.target().equals("/large") ? 8 * MIB : 0])),
                builder -> builder.clientTimeout(TIMEOUT).keepAlive(TIMEOUT));
        Wire silent = closing(Wire.to(gateway.port()));
        Wire halfAHead = closing(Wire.to(gateway.port()));
        halfAHead.send("POST /pay HTTP/1.1\r\nHo");
        Wire idle = sendHead("GET /");
        Wire keyed = sendHead("POST /pay", "Idempotency-Key: k", "Content-Length: 10");
        Wire unkeyed = sendHead("POST /pay", "Content-Length: 10");
        sendHead("POST /large", "Idempotency-Key: deaf");
        sendHead("GET /large");

        assertThat(silent.readRest() + halfAHead.readRest()).doesNotContain("201");
        assertThat(idle.readRest()).startsWith("HTTP/1.1 201");
        assertThat(keyed.readRest()).startsWith("HTTP/1.1 408").contains("request-timeout");
        assertThat(unkeyed.readRest()).startsWith("HTTP/1.1 408");
        until(() -> gateway.stats().openConnections() == 0 && gateway.stats().bufferedBytes() == 0);
        assertThat(records(State.COMPLETED))
                .singleElement()
                .matches(record -> record.key().equals("deaf"));
    }

    @Test
    void aKeyedUploadThatTricklesIsDropped() throws Exception {
        start(serve(counting), builder -> builder.clientTimeout(TIMEOUT));
        Wire client = sendHead("POST /pay", "Idempotency-Key: k", "Content-Length: " + MIB);
        until(() -> !accepts(client, "x"));
        assertThat(arrivals).isEmpty();
    }

    @Test
    void aConnectionOverTheLimitIsClosedAtOnceWhileAllOthersAreBusy() throws Exception {
        start(serve(held), builder -> builder.maxConnections(1).clientTimeout(TIMEOUT.multipliedBy(2)));
        Wire first = sendHead("GET /");
        until(() -> arrivals.size() == 1);

        assertThat(closing(Wire.to(gateway.port())).readRest()).isEmpty();

        release.countDown();
        assertThat(first.readMessage()).endsWith("run 1");
        first.close();
        until(() -> gateway.stats().openConnections() == 0);
        assertThat(sendHead("GET /").readMessage()).endsWith("run 2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void idleConnectionsGiveWayToNewOnesAndBusyOnesDoNot(boolean usedOnce) throws Exception {
        int limit = 8;
        start(
                serve(request -> (request.target().equals("/slow") ? held : counting).handle(request)),
                builder -> builder.maxConnections(limit)
                        .clientTimeout(TIMEOUT.multipliedBy(2))
                        .keepAlive(TIMEOUT.multipliedBy(2)));
        Wire busy = sendHead("POST /slow", "Idempotency-Key: slow");
        until(() -> arrivals.size() == 1);
        List<Wire> idle = new ArrayList<>();
        for (int i = 1; i < limit; i++) {
            idle.add(usedOnce ? sendHead("GET /") : closing(Wire.to(gateway.port())));
            if (usedOnce) {
                idle.get(i - 1).readMessage();
            }
        }
        until(() -> gateway.stats().openConnections() == limit);

        for (int i = 0; i < 3 * limit; i++) {
            assertThat(sendHead("POST /pay", "Idempotency-Key: k" + i).readMessage())
                    .startsWith("HTTP/1.1 201");
        }

        for (Wire connection : idle) {
            assertThat(connection.readRest()).isEmpty();
        }
        assertThat(gateway.stats().openConnections()).isEqualTo(limit);
        release.countDown();
        assertThat(busy.readMessage()).startsWith("HTTP/1.1 201");
    }

    @Test
    void anOversizedOrMalformedHeadIsRefused() throws Exception {
        start(serve(counting));
        assertThat(sendHead("GET /", "X-Big: " + "x".repeat(33 * KIB)).readHead())
                .contains(" 431 ");
        assertThat(sendHead("GET /" + "x".repeat(17 * KIB)).readHead()).contains(" 414 ");
        assertThat(sendHead("POST /", "Content-Length: 1", "Content-Length: 2").readHead())
                .contains(" 400 ");
        assertThat(sendHead("POST /", "Content-Length: -1").readHead()).contains(" 400 ");
        assertThat(sendHead("POST /", "Transfer-Encoding: gzip").readHead()).contains(" 400 ");
        assertThat(sendHead("POST /", "Transfer-Encoding: gzip, chunked").readHead())
                .contains(" 400 ");
        assertThat(arrivals).isEmpty();
    }

    private static boolean accepts(Wire client, String text) {
        try {
            client.send(text);
            return true;
        } catch (IOException closed) {
            return false;
        }
    }
}

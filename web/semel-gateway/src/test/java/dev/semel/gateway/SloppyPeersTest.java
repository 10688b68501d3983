package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.semel.State;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients and upstreams that bend HTTP harm nobody else's request. */
class SloppyPeersTest extends GatewayFixture {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nfour",
                "HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\n{}",
                "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n{}\n",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n0"
            })
    void bytesAfterOneResponseDoNotSpoilTheNext(String sloppy) throws Exception {
        start(script(upstream -> {
            while (true) {
                if (upstream.readMessage().startsWith("POST /sloppy")) {
                    upstream.send(sloppy);
                } else {
                    upstream.respond(201, "paid");
                }
            }
        }));
        Wire client = sendHead("POST /sloppy", "Idempotency-Key: a");
        client.readMessage();
        client.sendHead("POST /pay HTTP/1.1\r\nHost: gateway.test", "Idempotency-Key: b");
        assertThat(client.readMessage()).startsWith("HTTP/1.1 201").endsWith("paid");
    }

    /** The upstream is slow to hang up, and reads no second request. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.0 201 Created",
                "HTTP/1.0 201 Created\r\nConnection: keep-alive",
                "HTTP/1.1 201 Created\r\nConnection: Close"
            })
    void aConnectionThatItsUpstreamMayBeAboutToCloseIsNotReused(String head) throws Exception {
        start(script(upstream -> {
            upstream.readMessage();
            upstream.send(head + "\r\nContent-Length: 4\r\n\r\npaid");
            upstream.read(1);
        }));
        List<CompletableFuture<Reply>> replies = new ArrayList<>();
        for (int i = 0; i < 120; i++) {
            Sender payment = post().key("k" + i);
            replies.add(i < 8 ? payment.sendAsync() : replies.get(i - 8).thenCompose(last -> payment.sendAsync()));
        }

        assertThat(replies).map(reply -> reply.join().summary()).containsOnly("201");
    }

    @Test
    void protectedRequestsReuseTheirConnectionsButNeverAnUnprotectedOne() throws Exception {
        AtomicInteger connections = new AtomicInteger();
        start(script(upstream -> {
            String name = "connection " + connections.incrementAndGet();
            while (true) {
                upstream.readMessage();
                upstream.respond(200, name);
            }
        }));
        Wire client = sendHead("GET /poll");
        assertThat(client.readMessage()).endsWith("connection 1");
        for (int i = 0; i < 20; i++) {
            client.sendHead("POST /pay HTTP/1.1\r\nHost: gateway.test", "Idempotency-Key: " + i);
            assertThat(client.readMessage()).doesNotEndWith("connection 1");
        }
        assertThat(connections).hasValueLessThan(20);
    }

    @Test
    void aRefusalByAnUpstreamThatHangsUpOnTheUploadIsHeardAndFreesTheKey() throws Exception {
        start(script(upstream -> {
            upstream.readHead();
            upstream.send("HTTP/1.1 401 Unauthorized\r\nConnection: close\r\nContent-Length: 7\r\n\r\nexpired");
        }));
        for (int i = 0; i < 8; i++) {
            assertThat(post().key("k" + i).body(new byte[MIB]).send()).hasToString("401 expired");
            assertThat(post().body(new byte[MIB]).send()).hasToString("401 expired");
        }
        assertThat(records(State.IN_DOUBT)).isEmpty();
    }

    @Test
    void interimResponsesAreSkipped() throws Exception {
        start(script(upstream -> {
            upstream.readMessage();
            upstream.send("HTTP/1.1 102 Processing\r\n\r\n".repeat(2));
            upstream.respond(201, "paid");
        }));
        assertThat(post().key("k").send()).hasToString("201 paid");
        assertThat(post().key("k").send()).hasToString("201 replayed paid");
    }

    @Test
    void aClientThatStopsReadingLosesItsSocketBeforeItsSlot() throws Exception {
        CountDownLatch cutOff = new CountDownLatch(1);
        start(
                script(upstream -> {
                    upstream.readHead();
                    upstream.send("HTTP/1.1 200 OK\r\nContent-Length: " + 30 * MIB + "\r\n\r\n");
                    try {
                        upstream.send(new byte[30 * MIB]);
                    } catch (IOException closed) {
                        cutOff.countDown();
                    }
                }),
                builder -> builder.clientTimeout(Duration.ofSeconds(1)));
        Wire client = sendHead("GET /download");
        assertThat(cutOff.await(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isTrue();
        until(() -> gateway.stats().openConnections() == 0);

        assertThatIOException().isThrownBy(() -> client.send("G"));
    }

    @Test
    void noSpellingOfTheDownstreamKeyComesFromTheClient() throws Exception {
        start(script(upstream -> upstream.respond(201, upstream.readMessage())));
        Reply echo = post().key("k")
                .with("Semel_Downstream-Key", "forged")
                .with("semel-downstream_key", "forged")
                .send();
        assertThat(echo.text()).contains("Semel-Downstream-Key: ").doesNotContain("forged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Idempotency-Key", "keep-alive, authorization", "Cookie"})
    void aClientCannotHaveAHeaderStrippedAfterTheGatewayReliedOnIt(String names) throws Exception {
        start(serve(counting));
        Wire client = sendHead("POST /pay", "Idempotency-Key: k", "Authorization: a", "Connection: " + names);
        assertThat(client.readMessage()).contains("request-invalid");
        assertThat(arrivals).isEmpty();
    }

    @Test
    void aMalformedChunkIsTheClientsFault() throws Exception {
        start(serve(counting));
        Wire client = sendHead("POST /pay", "Idempotency-Key: k", "Transfer-Encoding: chunked");
        client.send("zz\r\n");
        assertThat(client.readMessage()).contains("request-invalid");
        assertThat(arrivals).isEmpty();
    }
}

package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.State;
import dev.semel.testing.Ports;
import dev.semel.testing.http.Reply;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpstreamFaultTest extends GatewayFixture {
    /** It also limits connecting, so it must leave a loaded machine the time for that. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final List<String> received = new CopyOnWriteArrayList<>();

    @Test
    void aRefusedConnectionFreesTheKeyAndTheNextTryRuns() throws Exception {
        int port = Ports.free();
        start(URI.create("http://127.0.0.1:" + port));
        assertThat(post().key("k").send().summary()).isEqualTo("502 upstream-unreachable");
        assertThat(post().send().summary()).isEqualTo("502 upstream-unreachable");

        closing(new WireServer(new ServerSocket(port, 8, InetAddress.getLoopbackAddress()), upstream -> {
            upstream.readMessage();
            upstream.respond(201, "");
        }));
        assertThat(post().key("k").send().summary()).isEqualTo("201");
    }

    @Test
    void aRerunThatCannotConnectNeverClaimsThatTheKeyIsFree() throws Exception {
        WireServer upstream = closing(new WireServer(Wire::readMessage));
        start(upstream.url(), builder -> builder.onDoubt(OnDoubt.RERUN));
        post().key("k").send();
        upstream.close();
        assertThat(post().key("k").send().summary()).isEqualTo("502 outcome-unknown");
    }

    @Test
    void aResetOnAReusedConnectionIsNeverAnsweredWithAResend() throws Exception {
        start(script(upstream -> {
            String request = upstream.readMessage();
            for (; request.startsWith("GET"); request = upstream.readMessage()) {
                upstream.respond(200, "");
            }
            received.add(request);
            upstream.reset();
        }));
        for (String method : List.of("POST", "PUT", "DELETE")) {
            request("GET", "/warm").send();
            assertThat(request(method, "/pay").key(method).send().summary()).isEqualTo("502 outcome-unknown");
            assertThat(request(method, "/pay").key(method).send().summary()).isEqualTo("502 outcome-unknown");
        }
        assertThat(received).hasSize(3);
        assertThat(records(State.IN_DOUBT)).hasSize(3).allSatisfy(record -> {
            assertThat(record.reference()).isEqualTo(record.key() + " /pay");
            assertThat(record.cause().orElseThrow()).startsWith("the upstream gave no complete answer");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "not HTTP at all\r\n\r\n",
                "HTTP/1.1 201 Created\r\nContent-Le",
                "HTTP/1.1 201 Created\r\nContent-Length: 10\r\n\r\n01234",
                "HTTP/1.1 201 Created\r\nContent-Length: ten\r\n\r\n",
                "HTTP/1.1 201 Created\r\nX-Bad: a\0b\r\nContent-Length: 0\r\n\r\n",
                "HTTP/1.1 201 Created\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n01234\r\n",
                "HTTP/1.1 102 Processing\r\n\r\n"
            })
    void aBrokenAnswerIsNeverStored(String answer) throws Exception {
        start(script(upstream -> {
            received.add(upstream.readMessage());
            upstream.send(answer);
        }));
        assertThat(post().key("k").send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(post().key("k").send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(received).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.0 201 Created\r\n\r\ndone",
                "HTTP/1.1 201 Created\r\nConnection: close, X-Hop\r\nX-Hop: 1\r\nContent-Length: 4\r\n\r\ndone",
                "HTTP/1.1 201 \r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nd\r\n3\r\none\r\n0\r\n\r\n",
                "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 201 Created\r\n\r\ndone",
                "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\n\r\ndone"
            })
    void everyWayToFrameAnAnswerIsStoredAlike(String answer) throws Exception {
        start(script(upstream -> {
            upstream.readMessage();
            upstream.send(answer);
        }));
        List<Reply> replies = List.of(
                post().key("a").send(), post().key("b").send(), post().key("a").send());
        assertThat(replies).map(Reply::summary).containsExactly("201", "201", "201 replayed");
        assertThat(replies).map(Reply::text).containsOnly("done");
        assertThat(replies)
                .allSatisfy(reply -> assertThat(reply.headers("X-Hop")).isEmpty());
    }

    @Test
    void aStalledUpstreamIsGivenUpAfterTheSettleDelayAndNeverAskedAgain() throws Exception {
        CountDownLatch hungUp = new CountDownLatch(1);
        start(
                script(upstream -> {
                    received.add(upstream.readMessage());
                    upstream.awaitClose();
                    hungUp.countDown();
                }),
                builder -> builder.upstreamTimeout(TIMEOUT).settle(Duration.ZERO));
        assertThat(post().key("k").json("{}").send().summary()).isEqualTo("504 outcome-unknown");
        hungUp.await();
        assertThat(post().key("k").json("{}").send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(received).hasSize(1);
        until(() -> gateway.stats().bufferedBytes() == 0);
    }

    @Test
    void anUpstreamThatStopsReadingTimesOutKeyedAndUnkeyedUploads() throws Exception {
        start(
                script(upstream -> release.await()),
                builder -> builder.upstreamTimeout(TIMEOUT).settle(Duration.ZERO));
        var keyed = post().key("k").body(new byte[10 * MIB]).sendAsync();
        var unkeyed = post().body(new byte[20 * MIB]).sendAsync();
        assertThat(keyed.join().summary()).isEqualTo("504 outcome-unknown");
        assertThat(unkeyed.join().summary()).isEqualTo("504 outcome-unknown");
        until(() -> gateway.stats().bufferedBytes() == 0);
    }

    @Test
    void aLateAnswerCompletesTheRecord() throws Exception {
        start(serve(held), builder -> builder.upstreamTimeout(TIMEOUT).settle(TIMEOUT));
        var unkeyed = request("GET", "/slow").sendAsync();
        assertThat(post().key("k").send().summary()).isEqualTo("504 outcome-unknown");
        assertThat(post().key("k").send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(unkeyed.join().summary()).isEqualTo("504 outcome-unknown");

        release.countDown();
        until(() -> records(State.IN_DOUBT).isEmpty());
        assertThat(post().key("k").send().summary()).isEqualTo("201 replayed");
        assertThat(arrivals).hasSize(2);
    }

    @Test
    void anAnswerThatComesBeforeTheUploadEndsIsKept() throws Exception {
        CountDownLatch uploaded = new CountDownLatch(1);
        start(script(upstream -> {
            upstream.readHead();
            upstream.respond(202, "accepted");
            release.await();
            if (upstream.read(8 * MIB).length == 8 * MIB) {
                uploaded.countDown();
            }
        }));
        assertThat(post().key("k").body(new byte[8 * MIB]).send().text()).isEqualTo("accepted");
        release.countDown();
        until(() -> uploaded.getCount() == 0);
    }

    /**
     * A real server's close crosses a request on the wire only now and then. This one makes it happen every time: it
     * keeps quiet about having given up on a connection, and resets it when the next request comes.
     */
    @Test
    void lightTrafficToAnUpstreamThatClosesIdleConnectionsLeavesNothingInDoubt() throws Exception {
        Duration idleLimit = Duration.ofSeconds(2);
        AtomicInteger connections = new AtomicInteger();
        start(script(upstream -> {
            connections.incrementAndGet();
            upstream.readMessage();
            long idleSince;
            do {
                upstream.respond(201, "");
                idleSince = System.nanoTime();
                upstream.readMessage();
            } while (System.nanoTime() - idleSince < idleLimit.toNanos());
            upstream.reset();
        }));
        Wire client = closing(Wire.to(gateway.port()));
        int requests = 0;
        for (int pause : List.of(0, 0, 0, 0, 0, 0, 0, 0, 2100, 0, 2100)) {
            Thread.sleep(pause);
            client.sendHead("POST /pay HTTP/1.1", "Host: gateway.test", "Idempotency-Key: k" + requests++);
            assertThat(client.readMessage()).startsWith("HTTP/1.1 201");
        }
        assertThat(connections).as("connections are reused while busy").hasValueBetween(3, requests - 1);
    }

    @Test
    void aPooledConnectionThatTheUpstreamHasClosedIsNotUsed() throws Exception {
        AtomicInteger closed = new AtomicInteger();
        start(script(upstream -> {
            upstream.readMessage();
            upstream.respond(201, "");
            upstream.close();
            closed.incrementAndGet();
        }));
        Wire client = closing(Wire.to(gateway.port()));
        for (int i = 1; i <= 5; i++) {
            int round = i;
            client.sendHead("POST /pay HTTP/1.1", "Host: gateway.test", "Idempotency-Key: k" + round);
            assertThat(client.readMessage()).startsWith("HTTP/1.1 201");
            until(() -> closed.get() == round);
            // A round trip through the same event loop, so that it has seen the close.
            client.sendHead("GET /_semel/keys/k" + round + " HTTP/1.1", "Host: gateway.test");
            client.readMessage();
        }
    }
}

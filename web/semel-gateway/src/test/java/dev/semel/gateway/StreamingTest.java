package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.http.Reply;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class StreamingTest extends GatewayFixture {
    /** Far more than the socket buffers between the two ends can hold. */
    private static final int FLOOD_MIB = 96;

    private static final String[] UPGRADE = {"Connection: keep-alive, Upgrade", "Upgrade: websocket"};

    private final AtomicLong mebibytesSent = new AtomicLong();

    @Test
    void aLargeUnkeyedBodyPassesBothWaysIntact() throws Exception {
        start(serve(request -> Reply.of(200, request.body())));
        byte[] body = randomBytes(12 * MIB);
        assertThat(Arrays.equals(post().body(body).send().body(), body)).isTrue();
        assertThat(Arrays.equals(post().chunked(body).send().body(), body)).isTrue();
    }

    @Test
    void anUnkeyedRequestsHeadDoesNotWaitForItsBody() throws Exception {
        start(script(upstream -> {
            upstream.readHead();
            upstream.sendHead("HTTP/1.1 401 Unauthorized", "Content-Length: 0");
            release.await();
        }));

        assertThat(sendHead("POST /upload", "Content-Length: 10").readHead()).startsWith("HTTP/1.1 401");
    }

    @Test
    void aClientThatDoesNotReadHoldsBackTheUpstream() throws Exception {
        start(script(upstream -> {
            upstream.readHead();
            upstream.sendHead("HTTP/1.1 200 OK", "Content-Length: " + FLOOD_MIB * MIB);
            flood(upstream);
        }));
        Wire client = sendHead("GET /download");
        client.readHead();
        assertHeldBackUntilRead(client);
    }

    @Test
    void anUpstreamThatDoesNotReadHoldsBackTheClient() throws Exception {
        CompletableFuture<Wire> accepted = new CompletableFuture<>();
        start(script(upstream -> {
            upstream.readHead();
            accepted.complete(upstream);
            release.await();
        }));
        Wire client = sendHead("PUT /upload", "Content-Length: " + FLOOD_MIB * MIB);
        CompletableFuture<Void> upload =
                CompletableFuture.runAsync(() -> flood(client), task -> new Thread(task).start());
        assertHeldBackUntilRead(accepted.join());
        accepted.join().respond(204, "");
        upload.join();
        assertThat(client.readHead()).startsWith("HTTP/1.1 204");
    }

    @Test
    void eventsArriveAsTheyHappenAndTheUpstreamLearnsWhenTheClientLeaves() throws Exception {
        CountDownLatch left = new CountDownLatch(1);
        start(script(upstream -> {
            upstream.readHead();
            upstream.sendHead("HTTP/1.1 200 OK", "Content-Type: text/event-stream", "Transfer-Encoding: chunked");
            release.await();
            upstream.sendChunk("data: one\n\n");
            upstream.awaitClose();
            left.countDown();
        }));
        Wire client = sendHead("GET /events");
        assertThat(client.readHead()).contains("text/event-stream");
        release.countDown();
        assertThat(client.readThrough("\n\n")).endsWith("data: one\n\n");
        client.close();
        until(() -> left.getCount() == 0);
    }

    @Test
    void aStreamThatBreaksOffIsNotMadeToLookComplete() throws Exception {
        start(script(upstream -> {
            upstream.readHead();
            upstream.sendHead("HTTP/1.1 200 OK", "Transfer-Encoding: chunked");
            upstream.sendChunk("half");
        }));
        assertThat(sendHead("GET /").readRest()).endsWith("4\r\nhalf\r\n");
    }

    @Test
    void trailersPassThroughAndAnOldClientGetsNoChunks() throws Exception {
        start(script(upstream -> {
            upstream.readHead();
            upstream.sendHead("HTTP/1.1 200 OK", "Transfer-Encoding: chunked", "Connection: close");
            upstream.send("4\r\nbody\r\n0\r\nX-Sum: 1\r\n\r\n");
        }));
        assertThat(sendHead("GET /", "Connection: close").readRest()).endsWith("0\r\nX-Sum: 1\r\n\r\n");

        Wire old = closing(Wire.to(gateway.port()));
        old.sendHead("GET / HTTP/1.0", "Connection: keep-alive");
        assertThat(old.readRest()).endsWith("\r\n\r\nbody");
    }

    @Test
    void aWebSocketCarriesMessagesBothWaysAndCloses() throws Exception {
        Vertx vertx = Vertx.vertx();
        closing(() -> vertx.close().await());
        HttpServer echo = vertx.createHttpServer()
                .webSocketHandler(socket -> socket.textMessageHandler(text -> socket.writeTextMessage("echo " + text)))
                .listen(0, "127.0.0.1")
                .await();
        start(URI.create("http://127.0.0.1:" + echo.actualPort()));

        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        WebSocket socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://127.0.0.1:" + gateway.port() + "/chat"), listener(heard))
                .join();
        socket.sendText("hello", true).join();
        assertThat(heard.take()).isEqualTo("echo hello");
        socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
        assertThat(heard.take()).isEqualTo("closed 1000");
    }

    @Test
    void aTunnelLosesNeitherItsFirstBytesNorItsLastAndFreesItsConnection() throws Exception {
        byte[] farewell = randomBytes(3 * MIB);
        start(
                script(upstream -> {
                    upstream.readHead();
                    upstream.send("HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nfirst");
                    upstream.readThrough("bye");
                    upstream.send(farewell);
                }),
                builder -> builder.maxConnections(1));
        for (int round = 0; round < 2; round++) {
            Wire client = sendHead("GET /chat", UPGRADE);
            assertThat(client.readThrough("first")).startsWith("HTTP/1.1 101");
            client.send("bye");
            assertThat(Arrays.mismatch(client.read(farewell.length + 1), farewell))
                    .isEqualTo(-1);
            until(() -> gateway.stats().openConnections() == 0);
        }
    }

    @Test
    void aRefusedUpgradeIsAnOrdinaryResponse() throws Exception {
        start(serve(request -> Reply.of(403, "no")));
        assertThat(sendHead("GET /chat", UPGRADE).readMessage())
                .startsWith("HTTP/1.1 403")
                .endsWith("no");
    }

    private void flood(Wire wire) {
        byte[] mebibyte = new byte[MIB];
        try {
            for (; mebibytesSent.get() < FLOOD_MIB; mebibytesSent.incrementAndGet()) {
                wire.send(mebibyte);
            }
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private void assertHeldBackUntilRead(Wire reader) throws Exception {
        long before;
        do {
            before = mebibytesSent.get();
            Thread.sleep(300);
        } while (mebibytesSent.get() != before);
        assertThat(before).isLessThan(FLOOD_MIB / 2);
        for (int i = 0; i < FLOOD_MIB; i++) {
            assertThat(reader.read(MIB).length).isEqualTo(MIB);
        }
    }

    private static WebSocket.Listener listener(BlockingQueue<String> heard) {
        return new WebSocket.Listener() {
            @Override
            public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
                heard.add(text.toString());
                socket.request(1);
                return null;
            }

            @Override
            public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
                heard.add("closed " + status);
                return null;
            }
        };
    }
}

package dev.semel.gateway.internal.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.http.internal.message.Headers;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Drives one loop's pool, because a gateway spreads its connections over as many pools as there are cores. */
class UpstreamPoolTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final int BURST = 2000;

    private final SocketRegistry sockets = new SocketRegistry();
    private final Vertx vertx =
            Vertx.builder().withTransport(new SmallReadTransport(sockets)).build();
    private final EventLoop loop = new EventLoop(vertx.getOrCreateContext(), vertx.createSharedWorkerExecutor("test"));
    private final List<Socket> accepted = new ArrayList<>();

    @AfterEach
    void closeAll() throws Exception {
        hangUp();
        vertx.close().await();
    }

    @Test
    void aRequestGetsAConnectionAfterTheServerHasClosedThousandsOfIdleOnes() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout((int) TIMEOUT.toMillis());
            UpstreamPool pool = poolFor(server);
            List<UpstreamCall> calls = new ArrayList<>();
            for (int i = 0; i < BURST; i++) {
                calls.add(onLoop(() -> get(pool)));
                accepted.add(server.accept());
            }
            for (Socket socket : accepted) {
                socket.getOutputStream().write("HTTP/1.1 204 No Content\r\n\r\n".getBytes(US_ASCII));
            }
            onLoop(() -> Future.all(calls.stream().map(UpstreamCall::response).toList()));
            hangUp();
            onLoop(() -> loop.pause(Duration.ofMillis(200)));

            onLoop(() -> get(pool));

            try (Socket fresh = server.accept()) {
                assertThat(fresh.getInputStream().readNBytes(5))
                        .asString(US_ASCII)
                        .isEqualTo("GET /");
            }
        }
    }

    private UpstreamPool poolFor(ServerSocket server) throws Exception {
        ServerUrl url = ServerUrl.of("upstream", URI.create("http://127.0.0.1:" + server.getLocalPort()));
        UpstreamPool.Key key = new UpstreamPool.Key(url, TIMEOUT, false);
        return onLoop(() -> Future.succeededFuture(new UpstreamPool(loop, vertx.createHttpClient(), sockets, key)));
    }

    private static Future<UpstreamCall> get(UpstreamPool pool) {
        return pool.open("GET", "/", Headers.of(List.of()))
                .compose(call -> call.end().map(call));
    }

    private <T> T onLoop(Supplier<Future<T>> step) throws Exception {
        return loop.start(step).toCompletableFuture().get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    private void hangUp() throws Exception {
        for (Socket socket : accepted) {
            socket.close();
        }
    }
}

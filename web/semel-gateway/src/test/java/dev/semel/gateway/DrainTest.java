package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.State;
import dev.semel.testing.http.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class DrainTest extends GatewayFixture {

    @Test
    void closingStopsListeningAndLetsRunningRequestsFinish() throws Exception {
        start(serve(request -> {
            release.await();
            return Reply.of(201, new byte[5 * MIB]);
        }));
        Wire keyed = sendHead("POST /pay", "Idempotency-Key: k");
        Wire unkeyed = sendHead("GET /");
        until(() -> arrivals.size() == 2);

        CompletableFuture<Void> closed = beginClosing();
        release.countDown();
        for (Wire client : new Wire[] {keyed, unkeyed}) {
            assertThat(client.readHead()).startsWith("HTTP/1.1 201").containsIgnoringCase("connection: close");
            assertThat(client.readRest().length()).isEqualTo(5 * MIB);
        }
        closed.join();
        assertThat(records(State.COMPLETED)).hasSize(1);
    }

    @Test
    void closingWaitsPastTheDrainTimeoutForARequestWhoseClientHasLeft() throws Exception {
        start(serve(held), builder -> builder.drainTimeout(Duration.ZERO));
        Wire client = sendHead("POST /pay", "Idempotency-Key: k");
        until(() -> arrivals.size() == 1);
        client.reset();

        CompletableFuture<Void> closed = beginClosing();
        Thread.sleep(2500);
        assertThat(closed).isNotDone();
        release.countDown();
        closed.join();
        assertThat(records(State.COMPLETED)).hasSize(1);
    }

    @Test
    void closingWaitsForALateAnswer() throws Exception {
        start(
                serve(held),
                builder -> builder.upstreamTimeout(Duration.ofSeconds(2)).settle(TIMEOUT));
        assertThat(post().key("k").send().status()).isEqualTo(504);

        CompletableFuture<Void> closed = beginClosing();
        release.countDown();
        closed.join();
        assertThat(records(State.COMPLETED)).hasSize(1);
    }

    @Test
    void streamsWithNoEndAndIdleConnectionsDoNotDelayClosing() throws Exception {
        start(
                script(upstream -> {
                    if (upstream.readHead().contains("websocket")) {
                        upstream.sendHead("HTTP/1.1 101 Switching", "Connection: Upgrade", "Upgrade: websocket");
                    } else {
                        upstream.sendHead(
                                "HTTP/1.1 200 OK", "Content-Type: text/event-stream", "Transfer-Encoding: chunked");
                    }
                    release.await();
                }),
                builder -> builder.drainTimeout(Duration.ofHours(1)));
        Wire idle = closing(Wire.to(gateway.port()));
        Wire events = sendHead("GET /events");
        Wire tunnel = sendHead("GET /chat", "Connection: Upgrade", "Upgrade: websocket");
        events.readHead();
        tunnel.readHead();

        beginClosing().get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        assertThat(idle.readRest() + events.readRest() + tunnel.readRest()).isEmpty();
    }

    private CompletableFuture<Void> beginClosing() {
        int port = gateway.port();
        CompletableFuture<Void> closed = CompletableFuture.runAsync(gateway::close, task -> new Thread(task).start());
        until(() -> !isListening(port));
        return closed;
    }

    private static boolean isListening(int port) {
        try {
            Wire.to(port).close();
            return true;
        } catch (IOException refused) {
            return false;
        }
    }
}

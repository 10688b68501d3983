package dev.semel.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.testkit.Relay.Fault;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RelayTest {
    private static final int TIMEOUT_MILLIS = 60_000;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final BlockingQueue<String> arrivals = new LinkedBlockingQueue<>();
    private ServerSocket echoServer;
    private Relay relay;

    @BeforeEach
    void start() throws IOException {
        echoServer = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.submit(() -> {
            while (true) {
                Socket socket = echoServer.accept();
                threads.submit(() -> echo(socket));
            }
        });
        relay = Relay.to("127.0.0.1", echoServer.getLocalPort());
    }

    @AfterEach
    void stop() throws IOException {
        relay.close();
        echoServer.close();
        threads.shutdownNow();
    }

    @Test
    void everyBytePassesAndAClientThatHasFinishedSendingStillGetsItsReply() throws Exception {
        byte[] bytes = new byte[2_000_000];
        new Random(1).nextBytes(bytes);
        try (Socket client = connect()) {
            Future<byte[]> echoed = threads.submit(() -> client.getInputStream().readAllBytes());
            client.getOutputStream().write(bytes);
            client.shutdownOutput();

            assertThat(echoed.get()).isEqualTo(bytes);
        }
    }

    @Test
    void roundTripsAreCountedOverAllConnections() throws IOException {
        try (Socket first = connect();
                Socket second = connect()) {
            exchange(first, "warm up");
            relay.resetRoundTrips();
            exchange(first, "a");
            exchange(second, "b");
            exchange(first, "c");

            assertThat(relay.roundTrips()).isEqualTo(3);
        }
    }

    @Test
    void writesWithNoReplyBetweenThemAreOneRoundTrip() throws Exception {
        relay.onNextRequest("", Fault.delayReply(Duration.ofHours(1)));
        try (Socket client = connect()) {
            for (String part : new String[] {"headers", "body"}) {
                send(client, part);
                assertThat(arrivals.poll(1, MINUTES)).isEqualTo(part);
            }

            assertThat(relay.roundTrips()).isEqualTo(1);
        }
    }

    @Test
    void aDroppedRequestNeverArrivesAndTheNextOneDoes() throws IOException {
        Future<Void> struck = relay.dropNextRequest();
        try (Socket first = connect();
                Socket second = connect()) {
            assertThatThrownBy(() -> exchange(first, "lost")).isInstanceOf(SocketException.class);

            assertThat(exchange(second, "kept")).isEqualTo("kept");
            assertThat(arrivals).containsExactly("kept");
            assertThat(struck).isDone();
        }
    }

    @Test
    void aRequestWhoseReplyIsDroppedHasArrived() throws IOException {
        relay.dropNextReply();
        try (Socket client = connect()) {
            assertThatThrownBy(() -> exchange(client, "pay")).isInstanceOf(SocketException.class);

            assertThat(arrivals).containsExactly("pay");
        }
    }

    @Test
    void aFaultCanWaitForARequestWithSomeText() throws IOException {
        Future<Void> struck = relay.onNextRequest("COMMIT é", Fault.dropReply());
        try (Socket client = connect()) {
            assertThat(exchange(client, "INSERT")).isEqualTo("INSERT");
            assertThat(struck).isNotDone();

            assertThatThrownBy(() -> exchange(client, "; COMMIT é;")).isInstanceOf(SocketException.class);
            assertThat(struck).isDone();
        }
    }

    @Test
    void aDelayedRequestArrivesLateThoughItsClientHasLeft() throws Exception {
        relay.delay(Duration.ofMillis(200));
        long start = System.nanoTime();
        try (Socket client = connect()) {
            send(client, "late");
        }

        assertThat(arrivals.poll(1, MINUTES)).isEqualTo("late");
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    }

    @Test
    void aBlackHoleHoldsBytesUntilItEnds() throws IOException {
        try (Socket client = connect()) {
            relay.blackHole();
            client.setSoTimeout(200);
            assertThatThrownBy(() -> exchange(client, "held")).isInstanceOf(SocketTimeoutException.class);
            assertThat(arrivals).isEmpty();

            relay.restore();

            client.setSoTimeout(TIMEOUT_MILLIS);
            assertThat(client.getInputStream().readNBytes(4)).asString(UTF_8).isEqualTo("held");
        }
    }

    @Test
    void aCutDuringABlackHoleLosesWhatWasHeld() throws IOException {
        relay.blackHole();
        try (Socket client = connect()) {
            send(client, "held");
            await().atMost(1, MINUTES).until(() -> relay.roundTrips() == 1);

            relay.cut();
            relay.restore();

            assertThatThrownBy(() -> client.getInputStream().read()).isInstanceOf(SocketException.class);
        }
        try (Socket client = connect()) {
            exchange(client, "after");
        }
        assertThat(arrivals).containsExactly("after");
    }

    @Test
    void refusingResetsOldConnectionsAndTurnsAwayNewOnesUntilRestored() throws IOException {
        for (int round = 0; round < 20; round++) {
            try (Socket client = connect()) {
                assertThat(exchange(client, "up")).isEqualTo("up");

                relay.refuse();

                assertThatThrownBy(() -> exchange(client, "down")).isInstanceOf(SocketException.class);
                assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
                relay.restore();
            }
        }
    }

    @Test
    void restoringWaitsForAListenerThatLingersOnItsPort() throws Exception {
        relay.refuse();
        Thread restoring = new Thread(relay::restore);
        try (ServerSocket lingering = new ServerSocket(relay.port(), 1, InetAddress.getLoopbackAddress())) {
            restoring.start();
            await().atMost(1, MINUTES)
                    .until(() -> !restoring.isAlive() || restoring.getState() == Thread.State.TIMED_WAITING);
        }
        restoring.join();

        try (Socket client = connect()) {
            assertThat(exchange(client, "up")).isEqualTo("up");
        }
    }

    @Test
    void aClosedRelayStaysClosed() {
        relay.close();

        assertThatThrownBy(relay::restore).hasMessage("The relay is closed");
    }

    private Void echo(Socket socket) throws IOException {
        try (socket) {
            byte[] buffer = new byte[8192];
            for (int length; (length = socket.getInputStream().read(buffer)) >= 0; ) {
                arrivals.add(new String(buffer, 0, length, UTF_8));
                socket.getOutputStream().write(buffer, 0, length);
            }
        }
        return null;
    }

    private Socket connect() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), relay.port());
        socket.setSoTimeout(TIMEOUT_MILLIS);
        return socket;
    }

    private static void send(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    private static String exchange(Socket socket, String text) throws IOException {
        send(socket, text);
        return new String(socket.getInputStream().readNBytes(text.getBytes(UTF_8).length), UTF_8);
    }
}

package dev.semel.http.client;

import static dev.semel.http.client.ScriptedServer.HANG_UP;
import static dev.semel.http.client.ScriptedServer.REPLAYED;
import static dev.semel.http.client.ScriptedServer.STALL;
import static dev.semel.http.client.ScriptedServer.answer;
import static dev.semel.http.client.ScriptedServer.halfAnswer;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpTimeoutException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransportTest extends ClientFixture {
    @Test
    void theDeadlineCutsOffATryThatHangs() {
        server.plays(STALL);
        RetryingClient client = RetryingClient.builder(HTTP)
                .tryTimeout(ofHours(1))
                .deadline(ofMillis(200))
                .build();

        assertThat(unknown(client.send(server.post())).cause()).containsInstanceOf(HttpTimeoutException.class);
    }

    @Test
    void aTryThatTimesOutIsRetried() {
        server.plays(STALL, answer(201));
        RetryingClient client =
                builder().tryTimeout(ofMillis(300)).deadline(ofHours(1)).build();

        Result result = client.send(server.post());

        assertThat(success(result).status()).isEqualTo(201);
        assertThat(result.tries()).isGreaterThan(1);
    }

    @Test
    void aRequestsOwnTimeoutAlsoCoversABodyThatStalls() {
        server.plays(halfAnswer(200, STALL));
        RetryingClient client = builder()
                .tryTimeout(ofHours(1))
                .deadline(ofHours(1))
                .maxTries(1)
                .build();

        Result result = client.send(server.request("GET").timeout(ofMillis(300)).build());

        assertThat(failure(result).cause()).containsInstanceOf(HttpTimeoutException.class);
    }

    @Test
    void aRequestWithItsOwnTimeoutArrivesUnchanged() {
        server.plays(answer(200));

        client().send(server.request("PATCH").header("X-Tenant", "7").build(), "k1");
        client().send(
                        server.request("PATCH")
                                .header("X-Tenant", "7")
                                .timeout(ofHours(1))
                                .build(),
                        "k1");

        assertThat(server.received.get(1)).isEqualTo(server.received.get(0));
    }

    @Test
    void aConnectTimeoutIsAFailure() throws IOException {
        HttpClient http = HttpClient.newBuilder().connectTimeout(ofMillis(100)).build();
        try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            fillBacklog(deaf);
            HttpRequest request = server.request("POST")
                    .uri(URI.create("http://127.0.0.1:" + deaf.getLocalPort()))
                    .build();

            Result result = RetryingClient.builder(http).maxTries(1).build().send(request);

            assertThat(failure(result).cause()).containsInstanceOf(HttpConnectTimeoutException.class);
        }
    }

    @Test
    void aBodyThatBreaksOffIsFetchedAgain() {
        server.plays(halfAnswer(201, HANG_UP), answer(201, "whole", REPLAYED));

        assertThat(success(client().send(server.post())).text()).isEqualTo("whole");
    }

    @Test
    void aWriteWhoseGoodStatusWasSeenIsASuccessThoughTheBodyNeverComes() {
        server.plays(halfAnswer(201, HANG_UP), answer(401));

        Reply reply = success(client().send(server.post()));

        assertThat(reply.status()).isEqualTo(201);
        assertThat(reply.isComplete()).isFalse();
    }

    @Test
    void aBodyOverTheLimitIsLeftOutOfAWriteAndFailsARead() {
        RetryingClient client = builder().maxReplyBytes(100_000).build();
        server.plays(answer(200, "x".repeat(100_000)), answer(200, "x".repeat(100_001)));

        assertThat(success(client.send(server.post())).body()).hasSize(100_000);
        assertThat(success(client.send(server.post())).isComplete()).isFalse();
        assertThat(failure(client.send(server.request("GET").build())).toString())
                .contains("maxReplyBytes");
        assertThat(server.received).hasSize(3);
    }

    @Test
    void textFollowsTheCharsetAndFallsBackOnUtf8() {
        server.plays(
                answer(200, "é", "Content-Type: text/plain; Charset=\"ISO-8859-1\""),
                answer(200, "Ã©", "Content-Type: text/plain; charset=nonsense"));

        assertThat(success(client().send(server.post())).text()).isEqualTo("é");
        assertThat(success(client().send(server.post())).text()).isEqualTo("é");
    }

    @Test
    void anInterruptDuringATryEndsUnknownWithTheKeyAndFreesTheConnection() throws InterruptedException {
        Thread caller = Thread.currentThread();
        CountDownLatch clientLeft = new CountDownLatch(1);
        server.plays(socket -> {
            caller.interrupt();
            try {
                STALL.play(socket);
            } finally {
                clientLeft.countDown();
            }
        });

        Result result = client().send(server.post());

        assertThat(Thread.interrupted()).isTrue();
        assertThat(unknown(result).key()).contains(server.received.get(0).key());
        assertThat(clientLeft.await(1, MINUTES)).isTrue();
    }

    @Test
    void anInterruptBeforeTheFirstTryIsAFailure() {
        Thread.currentThread().interrupt();

        Result result = client().send(server.post());

        assertThat(Thread.interrupted()).isTrue();
        assertThat(failure(result).tries()).isZero();
    }

    @Test
    void anUntrustedCertificateIsAFailureAtOnce(@TempDir Path directory) throws Exception {
        try (ScriptedServer selfSigned =
                new ScriptedServer(selfSigned(directory.resolve("server.p12")).getServerSocketFactory())) {
            HttpRequest request = server.request("POST")
                    .uri(URI.create("https://127.0.0.1:" + selfSigned.port()))
                    .build();

            assertThat(failure(client().send(request)).toString()).contains("1 try", "certificate");
            assertThat(selfSigned.received).isEmpty();
        }
    }

    /** Once its queue is full, a listener ignores further connections, like a host behind a firewall. */
    private static void fillBacklog(ServerSocket listener) {
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 200; i++) {
                        try (Socket socket = new Socket()) {
                            socket.connect(listener.getLocalSocketAddress(), 500);
                        }
                    }
                })
                .isInstanceOf(SocketTimeoutException.class);
    }

    private static SSLContext selfSigned(Path file) throws Exception {
        List<String> keytool = new ArrayList<>();
        keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        keytool.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=test", "-storepass", "password"));
        keytool.addAll(List.of("-keystore", file.toString()));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        char[] password = "password".toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(file.toFile(), password), password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }
}

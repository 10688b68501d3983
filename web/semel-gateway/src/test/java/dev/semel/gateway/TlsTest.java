package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.Semel;
import dev.semel.State;
import dev.semel.testkit.FaultyStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.interfaces.ECKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest extends GatewayFixture {
    private static final String ALIAS = "mykey";
    private static final String PASSWORD = "only-for-this-test";

    /** A self-signed certificate for "localhost" and no other name. */
    private static KeyStore certificate;

    private final List<String> received = new CopyOnWriteArrayList<>();
    private volatile CountDownLatch handshake = new CountDownLatch(0);
    private volatile String answer = "secure";
    private int port;

    @TempDir
    Path files;

    @BeforeAll
    static void makeCertificate(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("upstream.p12");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "san=dns:localhost"));
        command.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        certificate = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }

    @BeforeEach
    void serveHttps() throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(certificate, PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        ServerSocket listener = tls.getServerSocketFactory().createServerSocket(0, 8, InetAddress.getLoopbackAddress());
        port = listener.getLocalPort();
        closing(new WireServer(listener, upstream -> {
            handshake.await();
            while (true) {
                received.add(upstream.readMessage());
                upstream.respond(201, answer);
            }
        }));
    }

    @Test
    void aRequestWhoseLeaseRanOutDuringTheHandshakeIsNotSent() {
        handshake = release;
        FaultyStore faulty = FaultyStore.around(store);
        faulty.failAll(FaultyStore.Request.UPDATE, FaultyStore.Fault.REFUSE);
        Semel cutOff = closing(Semel.builder(faulty).storeTimeout(TIMEOUT).build());
        gateway = closing(Gateway.builder(cutOff, URI.create("https://localhost:" + port))
                .listen("127.0.0.1", 0)
                .trust(certificate)
                .lease(Duration.ofSeconds(2))
                .start());

        var reply = post().key("k").sendAsync();
        until(() -> reply.isDone() || !records(State.IN_DOUBT).isEmpty());
        release.countDown();

        assertThat(reply.join().summary()).isEqualTo("503 store-unavailable");
        assertThat(received).isEmpty();
        faulty.restore();
        assertThat(post().key("k").send()).hasToString("201 secure");
    }

    @Test
    void aTrustedUpstreamIsCalledByItsOwnName() {
        start(URI.create("https://localhost:" + port), builder -> builder.trust(certificate));
        assertThat(post().key("k").send()).hasToString("201 secure");
        assertThat(post().send()).hasToString("201 secure");
        assertThat(received).hasSize(2).allMatch(request -> request.contains("\r\nHost: localhost:" + port));
    }

    @Test
    void aCertificateForAnotherHostIsRefusedBeforeAnythingIsSent() {
        start(URI.create("https://127.0.0.1:" + port), builder -> builder.trust(certificate));
        assertNothingLeaves();
    }

    @Test
    void anUntrustedCertificateIsRefusedBeforeAnythingIsSent() {
        start(URI.create("https://localhost:" + port));
        assertNothingLeaves();
    }

    @Test
    void withPemFilesItListensForHttpsAloneAndTrustsItsUpstream() throws Exception {
        SSLContext tls = startWithTlsOnBothSides();

        Wire plain = sendHead("POST /pay", "Idempotency-Key: plain");
        plain.awaitClose();
        Wire client = closing(new Wire(tls.getSocketFactory().createSocket("127.0.0.1", gateway.port())));
        for (int i = 0; i < 2; i++) {
            client.sendHead("POST /pay HTTP/1.1\r\nHost: gateway.test", "Idempotency-Key: k");
            assertThat(client.readMessage()).endsWith("secure");
        }

        assertThat(gateway.url()).hasScheme("https");
        assertThat(received).singleElement().asString().contains("X-Forwarded-Proto: https");
    }

    @Test
    void largeBodiesAndTheirReplaysArriveWhole() throws Exception {
        String body = Base64.getEncoder().encodeToString(randomBytes(200 * KIB));
        answer = Base64.getEncoder().encodeToString(randomBytes(300 * KIB));
        SSLContext tls = startWithTlsOnBothSides();

        Wire client = closing(new Wire(tls.getSocketFactory().createSocket("127.0.0.1", gateway.port())));
        for (int i = 0; i < 2; i++) {
            client.sendHead(
                    "POST /pay HTTP/1.1\r\nHost: gateway.test",
                    "Idempotency-Key: k",
                    "Content-Length: " + body.length());
            client.send(body);
            assertThat(client.readMessage()).endsWith("\r\n\r\n" + answer);
        }

        assertThat(received).singleElement().asString().endsWith("\r\n\r\n" + body);
    }

    @Test
    void aKeyThatIsNotTheCertificatesIsRefusedAtOnce() throws Exception {
        Path chain = pem("CERTIFICATE", certificate.getCertificate(ALIAS).getEncoded());
        KeyPairGenerator keys = KeyPairGenerator.getInstance("EC");
        keys.initialize(((ECKey) certificate.getCertificate(ALIAS).getPublicKey()).getParams());
        Path other = pem("PRIVATE KEY", keys.generateKeyPair().getPrivate().getEncoded());
        Gateway.Builder builder = Gateway.builder(semel, URI.create("https://localhost:" + port));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.tls(chain, other))
                .withMessageContaining("does not match the first certificate");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.tls(other, chain))
                .withMessageContaining("PEM");
    }

    /** Returns a client's context that trusts the gateway. */
    private SSLContext startWithTlsOnBothSides() throws Exception {
        Path chain = pem("CERTIFICATE", certificate.getCertificate(ALIAS).getEncoded());
        Path key = pem(
                "PRIVATE KEY", certificate.getKey(ALIAS, PASSWORD.toCharArray()).getEncoded());
        start(
                URI.create("https://localhost:" + port),
                builder -> builder.tls(chain, key).trust(chain));
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(certificate);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        return tls;
    }

    private Path pem(String kind, byte[] bytes) throws IOException {
        String text = Base64.getMimeEncoder().encodeToString(bytes);
        return Files.writeString(
                files.resolve(kind), "-----BEGIN %s-----\r\n%s\r\n-----END %s-----\r\n".formatted(kind, text, kind));
    }

    private void assertNothingLeaves() {
        assertThat(post().key("k").send().summary()).isEqualTo("502 upstream-unreachable");
        assertThat(request("GET", "/_semel/keys/k").send().status()).isEqualTo(404);
        assertThat(received).isEmpty();
    }
}

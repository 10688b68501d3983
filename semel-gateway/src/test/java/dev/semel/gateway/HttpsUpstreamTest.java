package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpsUpstreamTest extends GatewayFixture {
    private static final String PASSWORD = "only-for-this-test";

    /** A self-signed certificate for "localhost" and no other name. */
    private static KeyStore certificate;

    private final List<String> received = new CopyOnWriteArrayList<>();
    private int port;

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
            while (true) {
                received.add(upstream.readMessage());
                upstream.respond(201, "secure");
            }
        }));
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

    private void assertNothingLeaves() {
        assertThat(post().key("k").send().summary()).isEqualTo("502 upstream-unreachable");
        assertThat(request("GET", "/_semel/keys/k").send().status()).isEqualTo(404);
        assertThat(received).isEmpty();
    }
}

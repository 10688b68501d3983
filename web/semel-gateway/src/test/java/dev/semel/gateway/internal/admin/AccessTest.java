package dev.semel.gateway.internal.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.gateway.Admin;
import dev.semel.testing.http.Sender;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

class AccessTest extends AdminFixture {

    /** The JDK's client will not set {@code Host}. */
    private String statusWithHost(String path, String host) throws IOException {
        try (Socket socket = new Socket(admin.url().getHost(), admin.url().getPort())) {
            socket.getOutputStream()
                    .write(("GET " + path + " HTTP/1.1\r\nHost: " + host + "\r\n\r\n").getBytes(ISO_8859_1));
            return new String(socket.getInputStream().readNBytes(12), ISO_8859_1).substring(9);
        }
    }

    @Test
    void anAddressOffLoopbackIsRefusedWithoutAGoodTokenBeforeAnythingListens() {
        for (String host : List.of("0.0.0.0", "[::]")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Admin.builder(host, 0))
                    .withMessageContaining("needs a token");
        }
        for (String token : List.of("", " ".repeat(20), "hunter2", "sixteen characters and spaces")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Admin.builder("0.0.0.0", 0, token))
                    .withMessageContaining("16 to");
        }
    }

    @Test
    void withNoTokenGivenALocalProcessCanNeitherResolveNorReadButProbesAndMetricsWork() throws IOException {
        start();
        String id = putInDoubt(payment("k"));
        letDoubtsSettle();

        Sender resolve = Sender.of("POST", admin.url().resolve("/api/resolve"))
                .json(JsonObject.of("id", id, "outcome", "happened", "status", 200)
                        .encode());
        assertThat(resolve.send().status()).isEqualTo(401);
        assertThat(statusWithHost("/api/doubts", "localhost")).isEqualTo("401");
        assertThat(sources).isEmpty();
        for (String path : List.of("/healthz", "/readyz", "/metrics")) {
            assertThat(statusWithHost(path, "localhost")).isEqualTo("200");
        }
    }

    @Test
    void aTokenGuardsTheConsoleAndItsApiButNotProbesOrMetrics() throws IOException {
        start(Admin.builder("127.0.0.1", 0, TOKEN + "\r\n"), settings -> {});
        String id = putInDoubt(payment("k"));
        letDoubtsSettle();

        for (String path : List.of("/", "/api/traffic", "/api/doubts", "/api/search", "/api/body", "/api/resolve")) {
            assertThat(get(path + "?token=" + TOKEN).send().status()).as(path).isEqualTo(401);
        }
        for (String wrong : List.of("Bearer", TOKEN, "Bearer " + TOKEN + "s", "Bearer correct-horse-battery")) {
            assertThat(notHappened(id).with("Authorization", wrong).send().status())
                    .isEqualTo(401);
        }
        assertThat(sources).isEmpty();
        for (String path : List.of("/healthz", "/readyz", "/metrics")) {
            assertThat(statusWithHost(path, "gateway.test")).isEqualTo("200");
        }
        json(notHappened(id).with("Authorization", "bearer " + TOKEN));
    }

    @Test
    void anotherPageCanNeitherResolveNorRead() throws IOException {
        start();
        String id = putInDoubt(payment("k"));
        letDoubtsSettle();

        for (String origin :
                List.of("http://shop.test", "null", gateway.url().toString(), admin.url() + ".shop.test")) {
            assertThat(notHappened(id).with("Origin", origin).send().status())
                    .as(origin)
                    .isEqualTo(403);
        }
        assertThat(get("/api/doubts").with("Sec-Fetch-Site", "same-site").send().status())
                .isEqualTo(403);
        Sender plainForm = signedIn(Sender.of("POST", admin.url().resolve("/api/resolve")))
                .with("Content-Type", "text/plain; x=application/json")
                .body(JsonObject.of("id", id, "outcome", "not-happened").encode());
        assertThat(plainForm.send().status()).isEqualTo(415);
        assertThat(get("/api/resolve?outcome=not-happened&id=" + id).send().status())
                .isEqualTo(405);
        for (String host : List.of("shop.test", "localhost.shop.test", "127.0.0.1.shop.test:80", "")) {
            for (String path : List.of("/", "/api/doubts", "/metrics")) {
                assertThat(statusWithHost(path, host)).as(host + path).isIn("403", "400");
            }
        }
        assertThat(sources).isEmpty();

        for (String host : List.of("LocalHost:9000", "127.0.0.1", "[::1]:8081")) {
            assertThat(statusWithHost("/metrics", host)).isEqualTo("200");
        }
        assertThat(get("/").send().headers("Content-Security-Policy").get(0))
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
        json(notHappened(id).with("Origin", admin.url().toString()));
    }

    @Test
    void eachStartMakesAnotherTokenAndAGivenOneStaysOutOfTheAddress() throws IOException {
        start();
        URI first = admin.consoleUrl();
        admin = closing(Admin.builder("127.0.0.1", 0).start(semel, gateway));

        assertThat(first.toString()).matches("http://127.0.0.1:\\d+/#token=\\p{XDigit}{48}");
        assertThat(admin.consoleUrl().getFragment()).isNotEqualTo(first.getFragment());
        admin = closing(Admin.builder("127.0.0.1", 0, TOKEN).start(semel, gateway));
        assertThat(admin.consoleUrl()).isEqualTo(admin.url());
    }

    @Test
    void aTakenPortIsNamed() throws IOException {
        start();
        int taken = admin.url().getPort();
        assertThatThrownBy(() -> Admin.builder("127.0.0.1", taken).start(semel, gateway))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("admin port on 127.0.0.1:" + taken);
    }
}

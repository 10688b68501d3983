package dev.semel.testing.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Clients that leave or send too much, and a store that is slow or down. */
abstract class FaultCases extends Cases {
    private static final int LIMIT = 100_000;

    FaultCases(HttpContract contract) {
        super(contract);
    }

    @Test
    void aRequestWhoseClientHangsUpIsStillRecorded() throws Exception {
        deploy(held);
        Socket client = sendHead("POST /pay HTTP/1.1", "Idempotency-Key: k", "Content-Length: 0");
        until(() -> received.size() == 1);
        client.setSoLinger(true, 0);
        client.close();
        assertThat(post().key("k").send().summary()).isEqualTo("409 in-progress");

        release.countDown();
        until(() -> !statusOf("k").text().contains("running"));
        Reply retry = post().key("k").send();
        assertThat(retry.summary()).isEqualTo("201 replayed");
        assertThat(retry.text()).isEqualTo("run 1");
    }

    @Test
    void halfAnUploadClaimsNothing() throws Exception {
        deploy(counting);
        try (Socket client = sendHead("POST /pay HTTP/1.1", "Idempotency-Key: k", "Content-Length: 10")) {
            client.getOutputStream().write("01234".getBytes(US_ASCII));
        }
        assertThat(post().key("k").body("0123456789").send().summary()).isEqualTo("201");
        assertThat(received).map(ReceivedRequest::text).containsExactly("0123456789");
    }

    @Test
    void aBodyOfExactlyTheLimitRunsAndOneByteMoreIsRefused() throws Exception {
        deploy(setup -> setup.maxRequestBytes = LIMIT, counting);
        assertThat(post().key("k").body(new byte[LIMIT + 1]).send().summary()).isEqualTo("413 request-too-large");
        assertThat(post().key("k").chunked(new byte[LIMIT + 1]).send().summary())
                .isEqualTo("413 request-too-large");
        assertThat(post().key("k").body(new byte[LIMIT]).send().text()).isEqualTo("run 1");
        assertThat(post().body(new byte[LIMIT + 1]).send().text()).isEqualTo("run 2");
    }

    @Test
    void anOversizedDeclaredBodyIsRefusedBeforeItIsSent() throws Exception {
        deploy(counting);
        Socket client = sendHead("POST /pay HTTP/1.1", "Idempotency-Key: k", "Content-Length: 5000000000");
        assertThat(statusLine(client)).isEqualTo("HTTP/1.1 413");
        assertThat(received).isEmpty();
    }

    @Test
    void anOversizedChunkedBodyIsRefusedBeforeItEnds() throws Exception {
        deploy(setup -> setup.maxRequestBytes = LIMIT, counting);
        Socket client = sendHead("POST /pay HTTP/1.1", "Idempotency-Key: k", "Transfer-Encoding: chunked");
        byte[] chunk = ("2000\r\n" + "x".repeat(0x2000) + "\r\n").getBytes(US_ASCII);
        for (int sent = 0; sent <= LIMIT; sent += 0x2000) {
            client.getOutputStream().write(chunk);
        }
        assertThat(statusLine(client)).isEqualTo("HTTP/1.1 413");
        assertThat(received).isEmpty();
    }

    /** Most clients read no answer until they have sent the whole body, and a closed connection would hide it. */
    @Test
    void aClientCanFinishSendingABodyThatWasRefused() throws Exception {
        deploy(setup -> setup.maxRequestBytes = LIMIT, counting);
        Socket client = sendHead("POST /pay HTTP/1.1", "Idempotency-Key: k", "Content-Length: " + 10 * LIMIT);
        client.setSendBufferSize(4096);
        assertThat(statusLine(client)).isEqualTo("HTTP/1.1 413");
        assertThatNoException().isThrownBy(() -> client.getOutputStream().write(new byte[10 * LIMIT]));
        assertThat(received).isEmpty();
    }

    @Test
    void theResponseWaitsForItsRecord() throws Exception {
        deploy(counting);
        CompletableFuture<Boolean> commit = new CompletableFuture<>();
        store().mayReplace = commit;
        try {
            Socket client = sendHead("POST /pay HTTP/1.1", "Idempotency-Key: k", "Content-Length: 0");
            until(() -> store().replacements.get() > 0);
            Thread.sleep(Duration.ofMillis(300).toMillis());
            assertThat(client.getInputStream().available()).isZero();
            commit.complete(true);
            assertThat(statusLine(client)).isEqualTo("HTTP/1.1 201");
        } finally {
            commit.complete(true);
        }
    }

    @Test
    void withoutTheStoreNothingKeyedRunsAndEverythingElseDoes() throws Exception {
        deploy(counting);
        store().down = true;
        Reply refusal = post().key("k").send();
        assertThat(refusal.summary()).isEqualTo("503 store-unavailable");
        assertThat(refusal.headers("Retry-After")).containsExactly("1");
        assertThat(statusOf("k").summary()).isEqualTo("503 store-unavailable");
        assertThat(post().send().text()).isEqualTo("run 1");

        store().down = false;
        assertThat(post().key("k").send().text()).isEqualTo("run 2");
    }

    private static String statusLine(Socket client) throws IOException {
        return new String(client.getInputStream().readNBytes("HTTP/1.1 200".length()), US_ASCII);
    }
}

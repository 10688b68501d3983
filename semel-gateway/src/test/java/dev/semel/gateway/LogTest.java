package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class LogTest extends GatewayFixture {

    @Test
    void aFailureIsOneLineWithoutSecretsOrControlCharacters() throws Exception {
        start(script(upstream -> {
            upstream.readMessage();
            upstream.send("HTTP/1.1 secret-in-response\r\n\r\n");
        }));
        String log = logOf(() -> {
            for (String key : new String[] {"Idempotency-Key: k", "X-No-Key: k"}) {
                Wire client = sendHead(
                        "POST /pay\u009b2J?token=secret", key, "Authorization: Bearer secret", "Content-Length: 6");
                client.send("secret");
                assertThat(client.readMessage()).contains("outcome-unknown");
            }
        });
        assertThat(log)
                .hasLineCount(2)
                .contains("is in doubt", "POST /pay\\u009b2J: the upstream did not answer")
                .doesNotContain("secret", "\u009b");
    }

    @Test
    void longTextIsCut() {
        assertThat(Log.escape("a\n" + "b".repeat(1000)))
                .startsWith("a\\u000ab")
                .endsWith("b...")
                .hasSizeLessThan(400);
    }

    @Test
    void theLogSaysWhyTheStoreIsUnavailableAndTheClientIsNotTold() throws Exception {
        start(serve(counting));
        store.close();
        String log = logOf(() -> assertThat(post().key("k").send().text())
                .contains("store-unavailable")
                .doesNotContain("closed"));
        assertThat(log).containsPattern("refused as store-unavailable: .*closed");
    }

    private String logOf(ThrowingCallable traffic) {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream original = System.err;
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
        try {
            assertThatCode(traffic).doesNotThrowAnyException();
            gateway.close();
        } finally {
            System.setErr(original);
        }
        return log.toString(StandardCharsets.UTF_8);
    }
}

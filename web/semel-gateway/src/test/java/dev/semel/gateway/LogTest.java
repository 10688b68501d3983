package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.semel.Semel;
import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import dev.semel.store.MemoryStore;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import dev.semel.testing.http.Sender;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
    void aChangedCredentialIsLoggedWithEveryNameThatWasComparedAndTheRemedy() throws Exception {
        start(serve(counting));
        Sender request = post().key("k").with("Cookie", "sid=secret");
        for (int i = 10; i < 40; i++) {
            request = request.with("X-Application-Header-" + i, "secret");
        }
        request.send();
        Sender retry = request.with("X-Try", "secret");

        assertThat(logOf(retry::send))
                .hasLineCount(1)
                .contains("credential-changed", "x-application-header-39", "x-try", "[sid]", "credential-headers")
                .doesNotContain("secret");
    }

    @Test
    void anUnreadableRecordIsNotReportedAtEveryListing() throws Exception {
        try (MemoryStore records = MemoryStore.create();
                Semel node =
                        Semel.builder(records).sweepInterval(Duration.ofDays(1)).build()) {
            byte[] newerHeader = {99};
            records.claim(new Write(RecordId.of(new byte[17]), 1, false, Duration.ZERO, newerHeader, new byte[0]));

            String log = logOf(() -> {
                for (int i = 0; i < 100; i++) {
                    node.records().survey();
                }
            });

            assertThat(log.lines().filter(line -> line.contains("out of a listing")))
                    .hasSizeBetween(1, 10);
        }
    }

    @Test
    void longTextIsCut() {
        assertThat(GatewayLog.escape("a\n" + "b".repeat(1000)))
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

    @Test
    void anOutageTakesAFewLinesAndACountAndHidesNoOtherEvent() {
        Request request = new Request("POST", "/pay", null, Headers.NONE);
        List<Runnable> periodEnds = new ArrayList<>();
        ThrottledWarnings warnings = new ThrottledWarnings(periodEnds::add);

        String log = logOf(() -> {
            for (int i = 0; i < 1000; i++) {
                warnings.warn(request, "upstream down", "try " + i);
            }
            warnings.warn(request, "store down", "closed");
            List.copyOf(periodEnds).forEach(Runnable::run);
            warnings.warn(request, "upstream down", "still");
        });

        assertThat(log)
                .hasLineCount(ThrottledWarnings.LINES_IN_A_PERIOD + 3)
                .containsSubsequence("try 4", "store down", "995 more within 10 s: upstream down", "still");
    }

    @Test
    void theWarningsLeftOutAreCountedAtShutdown() throws Exception {
        start(serve(counting));
        store.close();
        Wire client = closing(Wire.to(gateway.port()));

        String log = logOf(() -> {
            for (int i = 0; i < 100; i++) {
                client.sendHead("POST /pay HTTP/1.1\r\nHost: gateway.test", "Idempotency-Key: k");
                assertThat(client.readMessage()).contains("store-unavailable");
            }
        });

        assertThat(log.lines()).hasSizeLessThan(50).last().asString().contains("more within 10 s: refused as store-");
    }

    private String logOf(ThrowingCallable traffic) {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream original = System.err;
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
        try {
            assertThatCode(traffic).doesNotThrowAnyException();
            if (gateway != null) {
                gateway.close();
            }
        } finally {
            System.setErr(original);
        }
        return log.toString(StandardCharsets.UTF_8);
    }
}

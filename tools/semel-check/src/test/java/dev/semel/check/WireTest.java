package dev.semel.check;

import static dev.semel.check.Reports.assertThose;
import static dev.semel.check.Server.reply;
import static dev.semel.check.Verdict.PASSED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.check.Payments.Fault;
import dev.semel.check.Server.Call;
import dev.semel.check.internal.checks.ChangedBody;
import dev.semel.check.internal.checks.EffectCount;
import dev.semel.check.internal.http.Origin;
import dev.semel.check.internal.http.Response;
import dev.semel.check.internal.http.ResponseReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is sent, and what is made of servers that misbehave. */
class WireTest {
    private static Response read(String response) throws IOException {
        return ResponseReader.read(
                new ByteArrayInputStream(response.replace("|", "\r\n").getBytes(UTF_8)), "POST");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 201 Created|content-length:5||héloEXTRA",
                "HTTP/1.1 100 Continue||HTTP/1.1 201|Transfer-Encoding: Chunked||1;a=b|h|4|élo|0|Trailer: x||",
                "HTTP/1.0 201 Created\nServer: old\n\nhélo"
            })
    void everyFramingReadsTheSame(String response) throws IOException {
        assertThat(read(response)).extracting(Response::status, Response::body).containsExactly(201, "hélo");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            SSH-2.0-OpenSSH|                                          > not HTTP
            HTTP/1.1 200 OK|Content-Length: 9||short                  > closed
            HTTP/1.1 200 OK|Content-Length: -1||                      > not a number
            HTTP/1.1 200 OK|Content-Length: 99999999999||             > over the limit
            HTTP/1.1 200 OK|Transfer-Encoding: chunked||fffffffffff|  > over the limit
            HTTP/1.1 200 OK|Transfer-Encoding: chunked||zz|           > no size
            """)
    void aBrokenAnswerIsRefusedWithItsCause(String response, String cause) {
        assertThatThrownBy(() -> read(response)).isInstanceOf(IOException.class).hasMessageContaining(cause);
    }

    @Test
    void anEndlessHeadOrBodyIsCutOff() {
        assertThatThrownBy(() -> read("HTTP/1.1 100 Continue||".repeat(9_000))).hasMessageContaining("64 KiB");
        assertThatThrownBy(() -> read("HTTP/1.1 200 OK||" + "x".repeat(5 << 20)))
                .hasMessageContaining("4 MiB");
    }

    @Test
    void aDamagedAnswerIsReadOrRefusedButNeverCrashesTheRun() {
        byte[] sound =
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nb\r\n{\"a\":[1,2]}\r\n0\r\n\r\n".getBytes(UTF_8);
        Random random = new Random(1);
        Set<String> endings = new HashSet<>();
        for (int i = 0; i < 3_000; i++) {
            byte[] damaged = Arrays.copyOf(sound, sound.length - random.nextInt(8));
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
            try {
                String body = ResponseReader.read(new ByteArrayInputStream(damaged), "GET")
                        .body();
                endings.add(EffectCount.in(body).isPresent() ? "counted" : "read");
                assertThat(ChangedBody.of(body.getBytes(UTF_8)).orElse(null)).isNotEqualTo(body.getBytes(UTF_8));
            } catch (IOException e) {
                endings.add("refused");
            }
        }
        assertThat(endings).containsOnly("counted", "read", "refused");
    }

    @Test
    void aRequestThatGetsNoAnswerIsNotSentAgain() throws IOException {
        try (Server server = new Server(call -> "")) {
            IdempotencyCheck check = IdempotencyCheck.builder(server.url("/?token=hunter2"))
                    .body("a=1")
                    .build();

            assertThatThrownBy(check::run)
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessage("POST " + server.url("/?token=***") + " got no answer (the connection was closed)");
            assertThat(server.calls).hasSize(1);
        }
    }

    @Test
    void anAnswerThatDribblesForEverTimesOut() throws IOException {
        try (Server server = new Server(call -> {
            call.socket().getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
            while (!call.hangsUpWithin(20)) {
                call.socket().getOutputStream().write('.');
            }
            return "";
        })) {
            IdempotencyCheck check = IdempotencyCheck.builder(server.url("/"))
                    .body("a=1")
                    .timeout(Duration.ofMillis(300))
                    .build();

            assertThatThrownBy(check::run).hasMessageContaining("timed out after 300 ms");
        }
    }

    @Test
    void aServerThatTakesOneConnectionAtATimeCanBeRaced() throws IOException {
        try (Server server =
                new Server(call -> reply(201, "receipt " + call.key().hashCode()), true)) {
            Report report = IdempotencyCheck.builder(server.url("/"))
                    .method("POST")
                    .rounds(1)
                    .build()
                    .run();

            assertThose(PASSED, report).contains("race");
        }
    }

    @Test
    void theNoticeComesFirstAndItsBoundsHold() throws IOException {
        try (Payments payments = new Payments(Fault.NONE)) {
            List<String> lines = new ArrayList<>();
            payments.check().build().run(line -> lines.add(payments.server.calls.size() + " " + line));

            assertThat(lines.get(0))
                    .isEqualTo(
                            "0 These requests have real effects: up to 14 operations if the endpoint is correct, and more if it is not."
                                    + " Sending at most 63 to %s, and reading %s at most 143 times.",
                            payments.server.url("/payments"), payments.server.url("/count"));
            assertThat(payments.charges).hasValue(12);
            assertThat(payments.server.calls)
                    .filteredOn(call -> call.path().equals("/payments"))
                    .hasSizeLessThan(54);
            assertThat(payments.server.calls)
                    .filteredOn(call -> call.path().equals("/count"))
                    .hasSizeLessThan(108);
        }
    }

    @Test
    void aKeyAmongTheHeadersGivesItsNameAndQuotesButNotItsValue() throws IOException {
        try (Server server = new Server(call -> reply(400, ""))) {
            IdempotencyCheck.builder(server.url("/é?q=1#here"))
                    .header("X-Idempotency-Key", "\"pasted\"")
                    .header("Content-Length", "999")
                    .header("Accept-Encoding", "gzip")
                    .body("a=1")
                    .build()
                    .run();

            Call call = server.calls.get(0);
            assertThat(call.path()).isEqualTo("/%C3%A9?q=1");
            assertThat(call.header("x-idempotency-key")).matches("\"[0-9a-f-]{36}\"");
            assertThat(call.headers())
                    .containsEntry("content-length", "3")
                    .doesNotContainKeys("idempotency-key", "accept-encoding");
        }
    }

    @Test
    void theSecondUserCarriesNoneOfTheFirstsCredentials() throws IOException {
        try (Payments payments = new Payments(Fault.NONE)) {
            payments.blindCheck().header("Cookie", "session=alice").build().run();

            assertThat(payments.server.calls)
                    .filteredOn(call -> call.header("authorization").equals(Payments.BOB))
                    .extracting(call -> call.header("cookie"))
                    .containsOnly("");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"id":1,"n":2,"amount":19.99}           | {"id":1,"n":2,"amount":19.98}
            {"é":"ü", "items":[{"quantity": 2}]}    | {"é":"ü", "items":[{"quantity": 3}]}
            {"currency":"usd","note":"tea\\\\u00e9"} | {"currency":"usd","note":"teb\\\\u00e9"}
            {"to":"bob","order_ids":[4],"size":"M"} | {"to":"bob","order_ids":[4],"size":"N"}
            currency=usd&amount=2000                | currency=usd&amount=2001
            note=a%20b                              | note=b%20b
            <pay n="1"><amount>5</amount></pay>     | <pay n="1"><amount>6</amount></pay>
            hello                                   | hellp
            {"accountId":7,"to":"x","ok":true}      |
            {}                                      |
            """)
    void theChangedBodyDiffersInOneValueThatIsNotAnId(String body, String changed) {
        assertThat(ChangedBody.of(body.getBytes(UTF_8)).map(bytes -> new String(bytes, UTF_8)))
                .isEqualTo(Optional.ofNullable(changed));
    }

    @ParameterizedTest
    @CsvSource({
        "HTTP://Pay_Service:80/a,http://pay_service",
        "https://ann:p%40ss@pay.test:443,https://pay.test",
        "http://[::1]:443/,http://[::1]:443"
    })
    void anOriginIsTheSameHoweverItIsSpelt(URI url, String origin) {
        assertThat(Origin.of(url)).isEqualTo(Origin.of(URI.create(origin))).hasToString(origin);
    }

    @Test
    void racersHoldBackTheEndOfTheHeadForAServerThatLooksAtTheKeyBeforeTheBody() throws IOException {
        try (Payments payments = new Payments(Fault.NONE)) {
            payments.blindCheck().rounds(1).racers(32).build().run();

            assertThat(payments.server.calls).hasSizeGreaterThan(32).allMatch(Call::bodyCameWithHead);
        }
    }

    @Test
    void anAnswerThatIsCompressedUnaskedIsReadWithinTheSameLimit() throws IOException {
        assertThat(readCompressed("hélo").body()).isEqualTo("hélo");
        assertThatThrownBy(() -> readCompressed("x".repeat(5 << 20))).hasMessageContaining("4 MiB");
    }

    private static Response readCompressed(String body) throws IOException {
        ByteArrayOutputStream wire = new ByteArrayOutputStream();
        wire.writeBytes("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n".getBytes(UTF_8));
        try (GZIPOutputStream gzip = new GZIPOutputStream(wire)) {
            gzip.write(body.getBytes(UTF_8));
        }
        return ResponseReader.read(new ByteArrayInputStream(wire.toByteArray()), "POST");
    }
}

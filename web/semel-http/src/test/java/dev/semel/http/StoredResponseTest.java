package dev.semel.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredResponseTest {
    private static final byte[] NO_BODY = {};

    private final Random random = new Random(9);

    @Test
    void theStoredFormNeverChanges() {
        assertThat(HexFormat.of()
                        .formatHex(StoredResponse.of(201, List.of(Map.entry("A", "é")), new byte[] {7})
                                .encoded()))
                .isEqualTo("01" + "01" + "00c9" + "00000001" + "0000000141" + "00000001e9" + "0000000107");
        assertThat(HexFormat.of().formatHex(StoredResponse.notStored(200, null).encoded()))
                .isEqualTo("01" + "00" + "00c8" + "00000000" + "00000000");
    }

    @Test
    void anyResponseReadsBackAsItWas() {
        for (int i = 0; i < 2_000; i++) {
            int status = 200 + random.nextInt(800);
            List<Map.Entry<String, String>> headers = randomHeaders();
            byte[] body = randomBytes();
            StoredResponse read = ResponseFormat.decode(
                    StoredResponse.of(status, headers, body).encoded());
            assertThat(read.status()).isEqualTo(status);
            assertThat(read.isReplayable()).isTrue();
            assertThat(read.headers()).isEqualTo(headers);
            assertThat(read.body()).isEqualTo(ByteBuffer.wrap(body));
        }
    }

    @Test
    void bytesThatAreCutShortOrRunOnAreRefused() {
        for (int i = 0; i < 2_000; i++) {
            byte[] whole =
                    StoredResponse.of(200, randomHeaders(), randomBytes()).encoded();
            int length = random.nextInt(whole.length + 5);
            byte[] damaged = Arrays.copyOf(whole, length == whole.length ? 0 : length);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ResponseFormat.decode(damaged))
                    .withMessageContaining("damaged");
        }
    }

    @Test
    void aDamagedLengthIsRefusedBeforeAnythingIsAllocated() {
        for (String rest : List.of("7fffffff", "ffffffff00000000", "000000017fffffff", "0000000180000000")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ResponseFormat.decode(HexFormat.of().parseHex("010100c8" + rest)));
        }
    }

    @Test
    void aNewerFormatIsRefusedAsSuch() {
        byte[] bytes = StoredResponse.of(200, List.of(), NO_BODY).encoded();
        bytes[0] = 2;
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ResponseFormat.decode(bytes))
                .withMessageContainingAll("version 2", "Upgrade");
    }

    @Test
    void headersOfTheFirstExchangeAloneAreLeftOut() {
        List<Map.Entry<String, String>> headers = Stream.of(
                        "set-cookie",
                        "DATE",
                        "Content-Length",
                        "Idempotent-Replayed",
                        "Keep-Alive",
                        "Connection",
                        "X-Hop",
                        "ETag")
                .map(name -> Map.entry(name, "x-hop"))
                .toList();
        assertThat(StoredResponse.of(200, headers, NO_BODY).headers()).containsExactly(Map.entry("ETag", "x-hop"));
    }

    @Test
    void aResponseThatCouldNotBeSentIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> StoredResponse.of(199, List.of(), NO_BODY));
        for (Map.Entry<String, String> header : List.of(
                Map.entry("A", "1\r\nB: 2"),
                Map.entry("A", "張"),
                Map.entry("A B", "1"),
                Map.entry("A", "x".repeat(200_000)))) {
            assertThatIllegalArgumentException().isThrownBy(() -> StoredResponse.of(200, List.of(header), NO_BODY));
        }
    }

    @Test
    void theStandInKeepsTheStatusAndALocationOfSensibleLength() {
        StoredResponse read =
                ResponseFormat.decode(StoredResponse.notStored(201, "/a").encoded());
        assertThat(read).hasToString("201 (response not stored)");
        assertThat(read.headers()).containsExactly(Map.entry("Location", "/a"));
        assertThat(StoredResponse.notStored(201, "a".repeat(9_000)).headers()).isEmpty();
    }

    private List<Map.Entry<String, String>> randomHeaders() {
        return Stream.generate(() -> Map.entry("X-" + random.nextInt(3), "a, \u00ff\t".substring(random.nextInt(6))))
                .limit(random.nextInt(5))
                .toList();
    }

    private byte[] randomBytes() {
        byte[] bytes = new byte[random.nextInt(40)];
        random.nextBytes(bytes);
        return bytes;
    }
}

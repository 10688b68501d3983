package dev.semel.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdSourceTest {
    private static final IdSource<String, String> STANDARD = IdSource.standard();

    private static ConsumerRecord<String, String> with(String... headers) {
        ConsumerRecord<String, String> record = new ConsumerRecord<>("orders", 2, 7, "key", "value");
        for (int i = 0; i < headers.length; i += 2) {
            record.headers().add(headers[i], headers[i + 1] == null ? null : headers[i + 1].getBytes(UTF_8));
        }
        return record;
    }

    @ParameterizedTest
    @ValueSource(strings = {"abc", "\"abc\"", " abc\r\n", " \"abc\" "})
    void quotesAndWhiteSpaceAroundAnIdDoNotCount(String value) {
        assertThat(STANDARD.requireIdOf(with("id", value))).isEqualTo("abc");
        assertThat(STANDARD.requireIdOf(with("Semel-Id", value))).isEqualTo("abc");
    }

    @Test
    void aHeaderMayRepeatButNotDisagree() {
        assertThat(STANDARD.requireIdOf(with("id", "a", "id", "\"a\"", "id", null)))
                .isEqualTo("a");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> STANDARD.requireIdOf(with("id", "a", "id", "b")))
                .withMessageContaining("two different id headers");
    }

    @Test
    void aBlankIdNeverBecomesASharedOne() {
        for (var record : List.of(with(), with("id", " "), with("id", "\"\""), with("id", null), with("ce_id", "1"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> STANDARD.requireIdOf(record))
                    .withMessageContaining("no message ID");
        }
    }

    @Test
    void semelsHeaderComesFirstAndDebeziumsLast() {
        assertThat(STANDARD.idOf(with("id", "d", "ce_id", "1", "ce_source", "/s", "semel-id", "s")))
                .isEqualTo("s");
        assertThat(STANDARD.idOf(with("id", "d", "ce_id", "1", "ce_source", "/s")))
                .isEqualTo("ce:2:/s:1");
    }

    @Test
    void aCloudEventIsItsSourceAndItsIdTogether() {
        assertThat(Stream.of(
                                with("ce_source", "a", "ce_id", "b:c"),
                                with("ce_source", "a:b", "ce_id", "c"),
                                with("ce_source", "z", "ce_id", "c"))
                        .map(STANDARD::requireIdOf))
                .doesNotHaveDuplicates();
    }

    @Test
    void anOverLongIdIsDigestedAndNeverCut() {
        String longest = "x".repeat(255);

        assertThat(STANDARD.requireIdOf(with("id", longest))).isEqualTo(longest);
        assertThat(STANDARD.requireIdOf(with("id", longest + "a")))
                .matches("sha256:[0-9a-f]{64}")
                .isNotEqualTo(STANDARD.requireIdOf(with("id", longest + "b")));
    }

    @Test
    void binaryIdsStayDistinct() {
        Random random = new Random(1);
        Set<String> ids = new HashSet<>();
        for (int n = 0; n < 20_000; n++) {
            long number = n < 10_000 ? n : random.nextLong();
            ConsumerRecord<String, String> record = with();
            record.headers().add("id", ByteBuffer.allocate(8).putLong(number).array());
            ids.add(STANDARD.requireIdOf(record));
        }

        assertThat(ids).hasSize(20_000);
    }
}

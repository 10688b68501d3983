package dev.semel.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.testing.Fuzz;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ResponseFormatFuzzTest {
    @Test
    void aStoredHeaderThatHasGainedALineBreakIsNotReplayed() {
        byte[] stored = StoredResponse.of(200, List.of(Map.entry("A", "b c")), new byte[0])
                .encoded();
        stored[stored.length - 6] = '\n';

        assertThatIllegalArgumentException()
                .isThrownBy(() -> ResponseFormat.decode(stored))
                .withMessageContaining("damaged");
    }

    @Test
    void aDamagedResponseIsRefusedUnlessItIsAnotherThatCanBeSent() {
        Fuzz.run(6_000, Set.of("read", "refused"), fuzz -> {
            List<Map.Entry<String, String>> headers =
                    fuzz.list(3, () -> Map.entry("X" + fuzz.text("a-", 3), fuzz.text("a \té", 5)));
            byte[] damaged = fuzz.mutate(StoredResponse.of(200 + fuzz.below(800), headers, fuzz.bytes(5))
                    .encoded());
            StoredResponse read;
            try {
                read = ResponseFormat.decode(damaged);
            } catch (IllegalArgumentException e) {
                assertThat(e).message().containsPattern("damaged|Upgrade");
                return "refused";
            }
            for (Map.Entry<String, String> field : read.headers()) {
                assertThat(field.getKey()).matches("[!-~]+").doesNotContain(":");
                assertThat(field.getValue()).doesNotContain("\r", "\n", "\0");
            }
            assertThat(ResponseFormat.encode(read.status(), read.isReplayable(), read.headers(), List.of(read.body()))
                            .encoded())
                    .isEqualTo(damaged);
            return "read";
        });
    }
}

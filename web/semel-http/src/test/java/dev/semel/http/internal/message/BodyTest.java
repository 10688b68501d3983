package dev.semel.http.internal.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BodyTest {

    @Test
    void aBodyReadsBackAsItWasAppendedWhateverThePieces() throws IOException {
        Random random = new Random(7);
        for (int round = 0; round < 50; round++) {
            byte[] bytes = new byte[random.nextInt(300_000)];
            random.nextBytes(bytes);
            int longestPiece = 2 << random.nextInt(18);
            Body.Builder builder = new Body.Builder();
            while (builder.size() < bytes.length) {
                int from = (int) builder.size();
                builder.append(
                        Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + random.nextInt(longestPiece))));
            }
            Body body = builder.build();
            assertThat(Arrays.mismatch(body.open().readAllBytes(), bytes)).isEqualTo(-1);
            assertThat(Digest.of(body)).isEqualTo(Digest.of(Body.of(bytes)));
            assertThat(body.blocks()).hasSizeLessThan(25).allMatch(block -> block.remaining() <= Body.BLOCK_BYTES);
        }
    }
}

package dev.semel.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokensTest {

    @ParameterizedTest
    @ValueSource(longs = {100, 86_400_000, -100})
    void processesRestoredFromOneSnapshotDrawDifferentTokens(long millisUntilRestore) {
        AtomicLong now = new AtomicLong(1_800_000_000_000L);
        AtomicBoolean restored = new AtomicBoolean();
        SecureRandom kernel = new SecureRandom();
        List<Tokens> copies = Stream.generate(() ->
                        new Tokens(() -> Instant.ofEpochMilli(now.get()), () -> restored.get() ? kernel.nextLong() : 7))
                .limit(2)
                .toList();
        assertThat(copies.get(0).draw()).isEqualTo(copies.get(1).draw());

        now.addAndGet(millisUntilRestore);
        restored.set(true);

        assertThat(copies.stream().flatMap(copy -> Stream.generate(copy::draw).limit(1_000)))
                .doesNotHaveDuplicates();
    }
}

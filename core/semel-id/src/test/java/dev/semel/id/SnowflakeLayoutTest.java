package dev.semel.id;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.id.SnowflakeLayout.Parts;
import dev.semel.id.SnowflakeLayout.Range;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SnowflakeLayoutTest {

    private static final SnowflakeLayout CLASSIC = SnowflakeLayout.classic();
    private static final Instant EPOCH = CLASSIC.epoch();

    @Test
    void decodesAKnownId() {
        SnowflakeLayout layout = CLASSIC.withEpoch(Instant.ofEpochMilli(1420070400000L));

        assertThat(layout.decode(175928847299117063L))
                .isEqualTo(new Parts(Instant.parse("2016-04-30T11:18:25.796Z"), 1, 0, 7));
        assertThat(layout).isEqualTo(SnowflakeLayout.discord()).hasSameHashCodeAs(SnowflakeLayout.discord());
    }

    @Test
    void thePresetsNeverChange() {
        assertThat(CLASSIC).hasToString("41/5/5/12 bits from 2025-01-01T00:00:00Z");
        assertThat(SnowflakeLayout.twitter()).hasToString("41/5/5/12 bits from 2010-11-04T01:42:54.657Z");
        assertThat(SnowflakeLayout.javaScript()).hasToString("41/0/5/7 bits from 2025-01-01T00:00:00Z");
        assertThat(CLASSIC.lastTime()).isEqualTo("2094-09-07T15:47:35.551Z");
        assertThat(CLASSIC).isNotEqualTo(SnowflakeLayout.twitter()).isNotEqualTo(SnowflakeLayout.javaScript());
    }

    @Test
    void theLastIdsOfTheJavaScriptLayoutSurviveADouble() {
        SnowflakeLayout layout = SnowflakeLayout.javaScript();
        assertThat(layout.range(Instant.MIN, Instant.MAX).last()).isEqualTo((1L << 53) - 1);

        try (Snowflake ids = Snowflake.fixedWorker(0, 31)
                .layout(layout)
                .clock(TestClock.at(layout.lastTime().minusMillis(10)))
                .build()) {
            for (long id : Ids.draw(ids::next, 1000)) {
                assertThat((long) Double.parseDouble(Long.toString(id))).isEqualTo(id);
            }
        }
    }

    @Test
    void anyLayoutDecodesWhatItIssuedAndFindsItInItsMillisecondOnly() {
        Random random = new Random(5);
        for (int round = 0; round < 300; round++) {
            int timeBits = random.nextInt(30, 43);
            int dataCentreBits = random.nextInt(9);
            int workerBits = random.nextInt(Math.min(17, 63 - timeBits - dataCentreBits));
            int sequenceBits = 1 + random.nextInt(Math.min(20, 63 - timeBits - dataCentreBits - workerBits));
            SnowflakeLayout layout = SnowflakeLayout.of(
                    Instant.ofEpochMilli(random.nextLong(1L << 41)),
                    timeBits,
                    dataCentreBits,
                    workerBits,
                    sequenceBits);
            Instant time = layout.epoch().plusMillis(random.nextLong(1, (1L << timeBits) - 1));
            int dataCentre = random.nextInt(1 << dataCentreBits);
            int worker = random.nextInt(1 << workerBits);

            try (Snowflake ids = Snowflake.fixedWorker(dataCentre, worker)
                    .layout(layout)
                    .clock(TestClock.at(time))
                    .build()) {
                long id = ids.next();
                Range range = layout.range(time, time);

                assertThat(layout.decode(id))
                        .isEqualTo(new Parts(time, dataCentre, worker, (int) (id % (1 << sequenceBits))));
                assertThat(id).isPositive().isBetween(range.first(), range.last());
                assertThat(layout.decode(range.first() - 1).time()).isEqualTo(time.minusMillis(1));
                assertThat(layout.decode(range.last() + 1).time()).isEqualTo(time.plusMillis(1));
            }
        }
    }

    @Test
    void aRangeIsCutToTheLayoutAndRefusedIfNothingIsLeft() {
        assertThat(CLASSIC.range(Instant.MIN, Instant.MAX)).isEqualTo(new Range(0, Long.MAX_VALUE));
        assertThat(CLASSIC.range(EPOCH.plusNanos(1_500_000), EPOCH.plusNanos(2_500_000)))
                .isEqualTo(new Range(1 << 22, (3 << 22) - 1));

        assertThatIllegalArgumentException().isThrownBy(() -> CLASSIC.range(EPOCH.plusSeconds(1), EPOCH));
        assertThatIllegalArgumentException().isThrownBy(() -> CLASSIC.range(Instant.MIN, EPOCH.minusNanos(1)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CLASSIC.range(CLASSIC.lastTime().plusMillis(1), Instant.MAX))
                .withMessageContaining("runs from 2025-01-01T00:00:00Z to 2094");
    }

    @Test
    void anIdThatTheLayoutCannotHoldIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> CLASSIC.decode(-1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SnowflakeLayout.javaScript().decode(1L << 53))
                .withMessageContaining("from 0 to 9007199254740991");
    }
}

package dev.semel.id.internal.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Fuzz;
import org.junit.jupiter.api.Test;

class SlotMarkFuzzTest {
    private static final int MAX_TIME_BITS = 42;

    @Test
    void aStoredMarkNeverFreesATickThatWasUsed() {
        Fuzz.run(5_000, fuzz -> {
            long reserved = fuzz.number(MAX_TIME_BITS);
            long unused = Math.min(reserved, fuzz.number(MAX_TIME_BITS));

            SlotMark read = SlotMark.decode(new SlotMark(reserved, unused).encode());

            assertThat(read.reserved()).isEqualTo(reserved);
            assertThat(read.firstFreeTick()).isBetween(reserved - unused + 1, reserved + 1);
            assertThat(read.unused()).isGreaterThanOrEqualTo(Math.min(unused, 1_000_000));
        });
    }

    /** A store keeps the highest mark, so this order is what makes it keep the latest. */
    @Test
    void handingBackRaisesAMarkAndAnyLaterReservationRaisesItFurther() {
        Fuzz.run(5_000, fuzz -> {
            long reserved = fuzz.number(MAX_TIME_BITS);

            assertThat(new long[] {
                        0,
                        new SlotMark(reserved, 0).encode(),
                        new SlotMark(reserved, fuzz.number(MAX_TIME_BITS)).encode(),
                        new SlotMark(reserved + 1, 0).encode() - 1
                    })
                    .isSorted();
        });
    }
}

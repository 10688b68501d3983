package dev.semel.id;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class SettingsTest {

    private final Store store = MemoryStore.create();

    @Test
    void aLayoutOutOfRangeIsRefusedWithTheValidRange() {
        Instant epoch = Instant.EPOCH;
        refused("timeBits must be from 30 to 42, not 43", () -> SnowflakeLayout.of(epoch, 43, 0, 5, 7));
        refused("dataCentreBits must be from 0 to 8, not -1", () -> SnowflakeLayout.of(epoch, 41, -1, 5, 7));
        refused("workerBits must be from 0 to 16, not 17", () -> SnowflakeLayout.of(epoch, 41, 0, 17, 1));
        refused("sequenceBits must be from 1 to 20, not 0", () -> SnowflakeLayout.of(epoch, 41, 0, 5, 0));
        refused("bits must be from 31 to 63, not 64", () -> SnowflakeLayout.of(epoch, 42, 5, 5, 12));
        refused("epoch must be from 1970", () -> SnowflakeLayout.classic().withEpoch(Instant.MAX));
    }

    @Test
    void aSnowflakeSettingOutOfRangeIsRefusedWithTheValidRange() {
        Snowflake.Builder builder = Snowflake.builder(store);
        refused("worker must be from 0 to 31, not 32", Snowflake.fixedWorker(0, 32)::build);
        refused("dataCentre must be from 0 to 31, not -1", Snowflake.fixedWorker(-1, 0)::build);
        refused("dataCentre must be from 0 to 31", Snowflake.builder(store).dataCentre(32)::build);
        refused("slots must be from 1 to 64, not 0", () -> builder.slots(0));
        refused(
                "slots must be from 1 to 32",
                Snowflake.builder(store).dataCentre(1).slots(33)::build);
        refused("lease must be from 100ms to 10m, not 99ms", () -> builder.lease(Duration.ofMillis(99)));
        refused("from 0s to 5m, not -1s", () -> builder.clockTolerance(Duration.ofSeconds(-1)));
        refused("maxWait must be from 1ms to 10m", () -> builder.maxWait(Duration.ofSeconds(Long.MAX_VALUE, 1)));
    }

    @Test
    void aSequenceSettingOutOfRangeIsRefusedWithTheValidRange() {
        Sequence.Builder builder = Sequence.builder(store, "orders");
        refused("startAt must be from 1 to", () -> builder.startAt(0));
        refused("from 1 to 1000000000, not 0", () -> builder.segmentSize(0, 10));
        refused("from 10 to 1000000000, not 9", () -> builder.segmentSize(10, 9));
    }

    @Test
    void aSettingForLeasedSlotsIsRefusedOnAFixedWorker() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Snowflake.fixedWorker(0, 0).slots(2))
                .withMessageContaining("slots applies to leased slots");
    }

    @Test
    void aNameThatIsBlankTooLongOrNotPlainTextIsRefused() {
        for (String name : List.of("", " ", "é".repeat(51), "two\nlines", "half\ud800")) {
            refused("name must be 1 to 100 bytes", () -> Sequence.builder(store, name));
            refused("namespace must be 1 to 100", () -> Snowflake.builder(store).namespace(name));
        }
    }

    @Test
    void namesThatJoinToTheSameTextAreDifferentSequences() {
        assertThat(Sequence.builder(store, "b/c").namespace("a").build().next()).isEqualTo(1);
        assertThat(Sequence.builder(store, "c").namespace("a/b").build().next()).isEqualTo(1);
    }

    private static void refused(String message, ThrowingCallable call) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(message);
    }
}

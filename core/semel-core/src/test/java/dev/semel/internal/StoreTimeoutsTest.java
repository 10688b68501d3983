package dev.semel.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreTimeoutsTest {
    @ParameterizedTest
    @CsvSource({"PT1S, , PT3S", "PT5S, , PT5S", "PT10S, PT9S, PT10S", "PT2H, PT1H, PT1M"})
    void aStoresTimeoutFollowsSemels(Duration semels, Duration sql, Duration redis) {
        assertThat(StoreTimeouts.forSql(semels).orElse(null)).isEqualTo(sql);
        assertThat(StoreTimeouts.forRedis(semels, "redis://cache")).contains(redis);
        assertThat(StoreTimeouts.forRedis(semels, null)).contains(redis);
    }

    @Test
    void theTimeoutInARedisUrlWins() {
        assertThat(StoreTimeouts.forRedis(Duration.ofSeconds(10), "redis://cache?prefix=a&timeout=1s"))
                .isEmpty();
    }
}

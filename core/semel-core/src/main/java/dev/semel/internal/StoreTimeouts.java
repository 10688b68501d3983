package dev.semel.internal;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Derives a store's own timeout from Semel's store timeout. An empty result leaves the store's setting as it is. */
public final class StoreTimeouts {
    private StoreTimeouts() {}

    /**
     * Returns nine tenths of a timeout above 5 seconds, and at most an hour. The store then gives up before the engine
     * does, and can say what happened. The engine enforces a shorter timeout by itself.
     */
    public static Optional<Duration> forSql(Duration timeout) {
        return timeout.compareTo(Duration.ofSeconds(5)) > 0
                ? Optional.of(Duration.ofMillis(Math.min(timeout.toMillis() / 10 * 9, 3_600_000)))
                : Optional.empty();
    }

    /** Returns the timeout, kept between 3 and 60 seconds, unless the URL has a {@code timeout} option. */
    public static Optional<Duration> forRedis(Duration timeout, @Nullable String url) {
        return url != null && url.matches("(?s).*[?&]timeout=.*")
                ? Optional.empty()
                : Optional.of(Duration.ofMillis(Math.max(3_000, Math.min(timeout.toMillis(), 60_000))));
    }
}

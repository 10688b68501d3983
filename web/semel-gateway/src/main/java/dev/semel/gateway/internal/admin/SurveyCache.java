package dev.semel.gateway.internal.admin;

import dev.semel.Records;
import dev.semel.Survey;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Shares a large survey between the open consoles for 10 seconds, because many records are in doubt exactly when the
 * store is under the most load. A small survey is never cached. Thread-safe.
 */
final class SurveyCache {
    private static final int MIN_RECORDS_TO_CACHE = 1_000;
    private static final Duration TIME_TO_LIVE = Duration.ofSeconds(10);

    private final Records records;
    private @Nullable Survey cached;
    private long takenAt;

    SurveyCache(Records records) {
        this.records = records;
    }

    synchronized Survey current() {
        if (cached != null && System.nanoTime() - takenAt < TIME_TO_LIVE.toNanos()) {
            return cached;
        }
        Survey survey = records.survey();
        cached = survey.inDoubt().size() >= MIN_RECORDS_TO_CACHE || !survey.isComplete() ? survey : null;
        takenAt = System.nanoTime();
        return survey;
    }

    /** Drops the cached survey, so that the person who resolved a record sees the change at once. */
    synchronized void invalidate() {
        cached = null;
    }
}

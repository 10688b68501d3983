package dev.semel.gateway.internal.admin;

import dev.semel.Records;
import dev.semel.Survey;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Shares a costly survey between the open consoles for a while. Many records are in doubt just when the store has least
 * to spare. A cheap survey is always fresh. Thread-safe.
 */
final class SurveyCache {
    private static final int MANY = 1_000;
    private static final Duration KEPT = Duration.ofSeconds(10);

    private final Records records;
    private @Nullable Survey costly;
    private long takenAt;

    SurveyCache(Records records) {
        this.records = records;
    }

    synchronized Survey current() {
        if (costly != null && System.nanoTime() - takenAt < KEPT.toNanos()) {
            return costly;
        }
        Survey survey = records.survey();
        costly = survey.inDoubt().size() >= MANY || !survey.isComplete() ? survey : null;
        takenAt = System.nanoTime();
        return survey;
    }

    /** For after a resolution, which its author must see at once. */
    synchronized void forget() {
        costly = null;
    }
}

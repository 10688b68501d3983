package dev.semel.check;

import java.util.Locale;

/** What one check concluded. Only {@link #FAILED} means that safety is broken. */
public enum Verdict {
    /** The check does not apply to this request, or was not asked for. */
    SKIPPED,
    /** What was seen shows that the promise was kept. */
    PASSED,
    /** Nothing unsafe was seen, but the endpoint departs from the Idempotency-Key draft or from HTTP. */
    WARNING,
    /** What was seen fits a safe endpoint and an unsafe one alike. */
    INCONCLUSIVE,
    /** An effect was doubled or lost, or a request got a response that belongs to another. */
    FAILED;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}

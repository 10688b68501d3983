package dev.semel.check;

/** What one check concluded. Only {@link #FAILED} means that the endpoint is not safe to retry. */
public enum Verdict {
    /** The check does not apply to this request, or was not asked for. */
    SKIPPED,
    /** The responses or the count of effects show that the endpoint behaved correctly. */
    PASSED,
    /** Nothing unsafe was seen, but the endpoint departs from the Idempotency-Key draft or from HTTP. */
    WARNING,
    /** A safe endpoint and an unsafe one could both have behaved like this. */
    INCONCLUSIVE,
    /** An effect was doubled or lost, or a request got a response that belongs to another request. */
    FAILED
}

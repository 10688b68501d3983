package dev.semel;

import java.time.Duration;

/**
 * Receives the events of a {@link Semel}, for metrics and auditing. Its methods are called on any thread and delay the
 * call that they report, so keep them fast. An exception that they throw is logged and has no other effect.
 */
public interface Listener {

    /**
     * Returns whether this listener's methods may block. The default is true. In that case, a call that runs on
     * {@link Operation#inline()} is reported on a shared thread, so that the listener cannot block the store's thread
     * or an event loop.
     */
    default boolean mayBlock() {
        return true;
    }

    /**
     * Reports that a call has ended. Work that ran in its caller's transaction is not reported, because that
     * transaction may still be rolled back.
     */
    default void called(String operation, Outcome<?> outcome) {}

    /**
     * Reports that an attempt returned, or failed in doubt, after its record had been resolved or taken over. Its
     * outcome was not stored, and the effect may have happened twice.
     */
    default void conflict(String operation, String key) {}

    /**
     * Is called when an attempt at durable work has ended in the background. The outcome is the work's result or rejection,
     * or a refusal whose reason is {@code UNDONE}, or {@code WORK_CONTINUES} with the attempt's failure as its cause.
     */
    default void ranInBackground(String operation, Outcome<?> outcome) {}

    /** Is called when durable work has been parked, and waits for an operator. */
    default void parked(String operation, String key) {}

    /**
     * Reports that a resolver or a person resolved a record that was in doubt.
     *
     * @param record the record before it was resolved
     * @param source {@code "retry"} or {@code "sweep"} for a resolver; otherwise the source that was given with the
     *     manual resolution
     */
    default void resolved(RecordInfo record, Resolution.Kind kind, String source) {}

    /**
     * Reports that the store answered or failed a request about one record. Listings, purges, locks and the statements
     * of transactional calls are not reported. The report comes when the next call ends, or within about a second.
     *
     * @param request {@code "claim"}, {@code "replace"}, {@code "remove"} or {@code "read"}
     */
    default void storeAnswered(String request, Duration took, boolean failed) {}
}

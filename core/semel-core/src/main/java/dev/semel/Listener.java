package dev.semel;

import java.time.Duration;

/**
 * Hears what a {@link Semel} does, for metrics and audit. Methods are called on any thread, and hold up the call that they are about, so keep them quick. What
 * they throw is logged and changes nothing.
 */
public interface Listener {

    /**
     * Whether its methods may block, which is assumed by default. A call on {@link Operation#inline()} is then announced
     * on a shared thread, so that the listener cannot hold up the store's thread or an event loop.
     */
    default boolean mayBlock() {
        return true;
    }

    /**
     * A call has ended. Work that ran in its caller's transaction is not announced, since that transaction may yet be
     * rolled back.
     */
    default void called(String operation, Outcome<?> outcome) {}

    /**
     * An attempt returned, or failed in doubt, after its record had been resolved or taken over, so its ending was not
     * stored. The effect may have happened twice.
     */
    default void conflict(String operation, String key) {}

    /**
     * A doubt was settled by a resolver or a person.
     *
     * @param record the record as it was before
     * @param source {@code "retry"} or {@code "sweep"} for a resolver, else what the person's tool gave
     */
    default void resolved(RecordInfo record, Resolution.Kind kind, String source) {}

    /**
     * The store answered a request about one record, or failed it. Listings, purges, locks and the statements of
     * transactional calls are not announced. It is told when the next call ends, or within about a second.
     *
     * @param request {@code "claim"}, {@code "replace"}, {@code "remove"} or {@code "read"}
     */
    default void storeAnswered(String request, Duration took, boolean failed) {}
}

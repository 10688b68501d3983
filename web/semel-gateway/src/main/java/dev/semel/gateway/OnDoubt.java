package dev.semel.gateway;

/** What the gateway does with a retry of a request that may or may not have been carried out. */
public enum OnDoubt {
    /** Answers {@code outcome-unknown} until someone resolves the record. */
    HOLD,
    /** Asks the {@linkplain Gateway.Builder#resolver resolver} what happened. */
    ASK,
    /**
     * Sends the request again, during the first 24 hours. Safe only if the upstream acts once for each
     * {@code Semel-Downstream-Key}.
     */
    RERUN
}

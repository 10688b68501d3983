package dev.semel.kafka.internal;

/** The limits of the producers that send outbox messages and dead letters. */
public final class ProducerLimits {
    /** As much as a producer's default buffer holds, so that it is the topic that decides what is too large. */
    public static final int MAX_REQUEST_BYTES = 32 << 20;

    private ProducerLimits() {}
}

package dev.semel.jdbc;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A message that could not be sent, and so holds back the later messages of its key. Immutable. */
public final class BlockedMessage {
    private final String id;
    private final String topic;
    private final byte @Nullable [] key;
    private final Instant createdAt;
    private final int failures;
    private final String reason;

    BlockedMessage(String id, String topic, byte @Nullable [] key, Instant createdAt, int failures, String reason) {
        this.id = id;
        this.topic = topic;
        this.key = key;
        this.createdAt = createdAt;
        this.failures = failures;
        this.reason = reason;
    }

    /** The message's ID, for {@link Outbox#retry} and {@link Outbox#drop}. */
    public String id() {
        return id;
    }

    /** Where it should go. */
    public String topic() {
        return topic;
    }

    /** Its key, or null if it has none or cannot be read. */
    public byte @Nullable [] key() {
        return key == null ? null : key.clone();
    }

    /** When it was added, by the database's clock. */
    public Instant createdAt() {
        return createdAt;
    }

    /** How often it has been refused. */
    public int failures() {
        return failures;
    }

    /** Why it was last refused. */
    public String reason() {
        return reason;
    }
}

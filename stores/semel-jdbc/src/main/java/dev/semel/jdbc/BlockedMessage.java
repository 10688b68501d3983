package dev.semel.jdbc;

import dev.semel.jdbc.internal.outbox.OutboxAdmin;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A message that could not be sent, and so holds back the later messages of its key. Immutable. */
public final class BlockedMessage {
    private final OutboxAdmin.BlockedRow row;

    BlockedMessage(OutboxAdmin.BlockedRow row) {
        this.row = row;
    }

    /** Returns the message's ID, for {@link Outbox#retry} and {@link Outbox#drop}. */
    public String id() {
        return row.id();
    }

    /** Returns the topic that it should be sent to. */
    public String topic() {
        return row.topic();
    }

    /** Returns its key, or null if it has none or cannot be read. */
    public byte @Nullable [] key() {
        byte[] key = row.key();
        return key == null ? null : key.clone();
    }

    /** Returns when it was added, by the database's clock. */
    public Instant createdAt() {
        return row.createdAt();
    }

    /** Returns how often it has been refused. */
    public int failures() {
        return row.failures();
    }

    /** Returns the reason for the last refusal. */
    public String reason() {
        return row.reason();
    }
}

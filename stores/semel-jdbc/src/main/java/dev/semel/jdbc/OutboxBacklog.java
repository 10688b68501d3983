package dev.semel.jdbc;

import java.time.Duration;

/** What an {@link Outbox} had yet to send at one moment. Immutable. */
public final class OutboxBacklog {
    private final long messages;
    private final long blocked;
    private final Duration oldestAge;

    OutboxBacklog(long messages, long blocked, Duration oldestAge) {
        this.messages = messages;
        this.blocked = blocked;
        this.oldestAge = oldestAge;
    }

    /** How many committed messages are unsent, the blocked ones and those behind them included. */
    public long messages() {
        return messages;
    }

    /** How many of them are {@linkplain Outbox#blocked blocked}. */
    public long blocked() {
        return blocked;
    }

    /** How long ago the oldest was added, by the database's clock. Zero if there is none. */
    public Duration oldestAge() {
        return oldestAge;
    }

    @Override
    public String toString() {
        return messages + " unsent, " + blocked + " blocked, the oldest for " + oldestAge.toMillis() + " ms";
    }
}

package dev.semel.jdbc;

import dev.semel.jdbc.internal.outbox.OutboxAdmin;
import java.time.Duration;

/** A count of the unsent messages of an {@link Outbox} at one moment. Immutable. */
public final class OutboxBacklog {
    private final OutboxAdmin.Counts counts;

    OutboxBacklog(OutboxAdmin.Counts counts) {
        this.counts = counts;
    }

    /** Returns how many committed messages are unsent, including blocked ones and those that wait behind them. */
    public long messages() {
        return counts.messages();
    }

    /** Returns how many unsent messages are {@linkplain Outbox#blocked blocked}. */
    public long blocked() {
        return counts.blocked();
    }

    /** Returns the age of the oldest unsent message, by the database's clock, or zero if there is none. */
    public Duration oldestAge() {
        return counts.oldestAge();
    }

    @Override
    public String toString() {
        return messages() + " unsent, " + blocked() + " blocked, the oldest for "
                + oldestAge().toMillis() + " ms";
    }
}

package dev.semel.jdbc.internal.durability;

import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.SQLException;

/** The user's settings for accepting a database that may lose writes. */
public record LossPolicy(boolean allowLoss, boolean assumeDurable) {

    /** Refuses a database whose settings can lose writes, unless {@code allowLoss} is set. */
    public void reportLoss(String finding, String remedy) throws SQLException {
        if (!allowLoss) {
            throw SqlFailure.NOT_DURABLE.exception(
                    finding + ", so a crash can lose records and let their calls run again. " + remedy
                            + ", or accept that with allow-loss (allowLoss in Java)");
        }
    }

    /** Refuses a database whose settings cannot be read, unless {@code assumeDurable} or {@code allowLoss} is set. */
    public void reportUnverified(String what) throws SQLException {
        if (!allowLoss && !assumeDurable) {
            throw SqlFailure.NOT_DURABLE.exception(
                    "the server does not show " + what + ", so Semel cannot tell whether a crash would"
                            + " lose records. If you know that it would not, say so with assume-durable (assumeDurable in Java)");
        }
    }
}

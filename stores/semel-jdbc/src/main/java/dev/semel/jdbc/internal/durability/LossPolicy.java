package dev.semel.jdbc.internal.durability;

import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.SQLException;

/** What the user has declared about a database's durability, and the refusals that follow from it. */
public record LossPolicy(boolean allowLoss, boolean assumeDurable) {

    /** Refuses a database that was seen to be able to lose writes, unless that is allowed. */
    public void reportLoss(String finding, String remedy) throws SQLException {
        if (!allowLoss) {
            throw SqlFailure.NOT_DURABLE.exception(
                    finding + ", so a crash can lose records and let their calls run again. " + remedy
                            + ", or accept that with allow-loss (allowLoss in Java)");
        }
    }

    /** Refuses a database that would not show something, unless the user has vouched for it. */
    public void reportUnverified(String what) throws SQLException {
        if (!allowLoss && !assumeDurable) {
            throw SqlFailure.NOT_DURABLE.exception(
                    "the server does not show " + what + ", so Semel cannot tell whether a crash would"
                            + " lose records. If you know that it would not, say so with assume-durable (assumeDurable in Java)");
        }
    }
}

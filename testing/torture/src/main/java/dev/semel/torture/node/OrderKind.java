package dev.semel.torture.node;

import java.util.Locale;

/** The ways in which a node can be asked to carry out an order. */
public enum OrderKind {
    /** A transaction that Semel opens. */
    OWN,
    /** A transaction that the node opens, and Semel joins. */
    JOINED,
    /** One transaction for all the orders that are waiting. */
    BATCH,
    /** A charge under the policy {@code ask}, at a bank that does not de-duplicate. */
    ASK,
    /** A charge under the policy {@code ask}, at a bank that honours the downstream key. */
    ASK_HONOURED,
    /** A charge under the policy {@code rerun}, at a bank that honours the downstream key. */
    RERUN,
    /** A step like {@link #ASK}, a step like {@link #RERUN} and, on a SQL store, a database step. */
    STEPS,
    SNOWFLAKE,
    SEQUENCE,
    STRICT_SEQUENCE;

    /** Whether Semel promises one effect even if the node is frozen for longer than lease plus settle. */
    public boolean survivesLongFreeze() {
        return this != ASK && this != STEPS;
    }

    /** Whether the bank de-duplicates this leg, that is, the order's effect with this number. */
    public boolean isHonoured(int leg) {
        return this == ASK_HONOURED || this == RERUN || (this == STEPS && leg == 1);
    }

    /** The name of its operation or route. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}

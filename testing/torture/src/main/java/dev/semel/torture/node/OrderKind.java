package dev.semel.torture.node;

import java.util.Locale;

/** The ways in which a node can be asked to carry out an order. */
public enum OrderKind {
    /** A transaction that Semel opens, optimistic for half of the requests. */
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
    STRICT_SEQUENCE,
    /** A durable checkout whose caller runs the first attempt. */
    RUN,
    /** A durable checkout that is submitted. */
    SUBMIT,
    /** A durable checkout that is submitted in a transaction of the node's, which sometimes rolls back. */
    SUBMIT_JOINED,
    /** Durable work whose one step is like {@link #RERUN}. */
    DURABLE_RERUN,
    /** {@link #ASK} through a gateway, in a scenario whose other orders do not use one. */
    GATEWAY_ASK,
    /** The same for {@link #RERUN}. */
    GATEWAY_RERUN;

    public boolean needsSql() {
        return this == OWN || this == JOINED || this == BATCH || this == SUBMIT_JOINED;
    }

    public boolean isCheckout() {
        return this == RUN || this == SUBMIT || this == SUBMIT_JOINED;
    }

    /** Whether Semel promises one effect even if the node is frozen for longer than lease plus settle. */
    public boolean survivesLongFreeze() {
        return this != ASK && this != STEPS && this != GATEWAY_ASK && !isCheckout();
    }

    /** Whether the bank de-duplicates this leg, that is, the order's effect with this number. */
    public boolean isHonoured(int leg) {
        return this == ASK_HONOURED
                || this == RERUN
                || this == DURABLE_RERUN
                || this == GATEWAY_RERUN
                || (this == STEPS && leg == 1);
    }

    /** The name of its operation or route. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package dev.semel.torture.node;

/** The effects of a durable order. The ordinal is the number under which the bank or the table records each. */
public enum Leg {
    /** At the bank, which may decline it. */
    CHARGE,
    /** At the bank: a voucher is spent. */
    REDEEM,
    /** At the bank: the undo of {@link #REDEEM}. */
    REISSUE,
    /** In the database: stock is reserved. */
    RESERVE,
    /** In the database: the undo of {@link #RESERVE}. Its row has the receipt of the reservation. */
    RELEASE,
    /** In the database. */
    MARK_PAID,
    /** No step, but the row that the transaction which submits the order writes. */
    PLACE
}

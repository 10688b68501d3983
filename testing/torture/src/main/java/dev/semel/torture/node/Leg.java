package dev.semel.torture.node;

import java.util.Arrays;

/** The effects of a durable order. */
public enum Leg {
    /** At the bank, which may decline it. */
    CHARGE(0),
    /** At the bank: a voucher is spent. */
    REDEEM(1),
    /** At the bank: the undo of {@link #REDEEM}. */
    REISSUE(2),
    /** In the database: stock is reserved. */
    RESERVE(3),
    /** In the database: the undo of {@link #RESERVE}. Its row has the receipt of the reservation. */
    RELEASE(4),
    /** In the database. */
    MARK_PAID(5),
    /** No step, but the row that the transaction which submits the order writes. */
    PLACE(6);

    /** The number under which the bank or the table records it. */
    public final int number;

    Leg(int number) {
        this.number = number;
    }

    public static Leg of(int number) {
        return Arrays.stream(values())
                .filter(leg -> leg.number == number)
                .findFirst()
                .orElseThrow();
    }
}

package dev.semel.torture.fault;

import java.util.Locale;

/** The kinds of fault. */
public enum Fault {
    KILL,
    FREEZE,
    LONG_FREEZE,
    STORE_RESTART,
    STORE_LOCK,
    BROKER_RESTART,
    CUT,
    OUTAGE,
    PARTITION,
    DELAY,
    LOST_REQUEST,
    LOST_REPLY;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

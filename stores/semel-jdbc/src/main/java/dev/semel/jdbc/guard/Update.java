package dev.semel.jdbc.guard;

/** How {@link GuardedTable#updateIfVersion} ended. Only {@link #APPLIED} changed anything. */
public enum Update {
    /** This call changed the row and added one to its version. */
    APPLIED,
    /** The row has another version, as it has when a call is repeated. */
    STALE,
    /** No row has this key. */
    NO_SUCH_ROW
}

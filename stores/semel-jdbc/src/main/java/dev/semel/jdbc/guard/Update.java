package dev.semel.jdbc.guard;

/** The result of {@link GuardedTable#updateIfVersion}. Only {@link #APPLIED} changed anything. */
public enum Update {
    /** This call changed the row and added one to its version. */
    APPLIED,
    /** The row has another version, for example because the call is a retry. */
    STALE,
    /** No row has this key. */
    NO_SUCH_ROW
}

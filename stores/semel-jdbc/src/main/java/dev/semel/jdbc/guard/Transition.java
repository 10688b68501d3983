package dev.semel.jdbc.guard;

/** How {@link GuardedTable#transition} ended. Only {@link #APPLIED} changed anything. */
public enum Transition {
    /** This call moved the row to the new state. */
    APPLIED,
    /** The row was in the new state before, as it is when a call is repeated. */
    ALREADY_THERE,
    /** The row is in a state from which the change is not allowed. */
    IN_ANOTHER_STATE,
    /** No row has this key. */
    NO_SUCH_ROW
}

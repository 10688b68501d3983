package dev.semel.jdbc.guard;

/** The result of {@link GuardedTable#transition}. Only {@link #APPLIED} changed anything. */
public enum Transition {
    /** This call moved the row to the new state. */
    APPLIED,
    /** The row already had the new state, for example because the call is a retry. */
    ALREADY_THERE,
    /** The row is in a state from which the change is not allowed. */
    IN_ANOTHER_STATE,
    /** No row has this key. */
    NO_SUCH_ROW
}

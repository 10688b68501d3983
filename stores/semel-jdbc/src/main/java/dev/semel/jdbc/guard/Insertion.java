package dev.semel.jdbc.guard;

/** The result of {@link GuardedTable#insertOnce}. */
public enum Insertion {
    /** This call inserted the row. */
    INSERTED,
    /** A row with this key was there, and is unchanged. Its other columns may differ from those given. */
    ALREADY_THERE
}

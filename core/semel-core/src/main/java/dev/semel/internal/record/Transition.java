package dev.semel.internal.record;

/**
 * A change of state in the {@link StateMachine}. It is applied afresh whenever a write finds that the record has changed, even
 * if that change was its own, so it must be pure, and applying it twice must equal applying it once.
 */
@FunctionalInterface
public interface Transition {
    /** The change to make to a record that holds {@code current}. */
    Change apply(RecordData current);
}

package dev.semel.internal.record;

/**
 * A change of state in the {@link StateMachine}. It is applied afresh whenever a write finds that the record has changed, even
 * if that change was its own, so it must be pure, and applying it twice must equal applying it once.
 */
@FunctionalInterface
public interface Transition {
    /** The change to make to a record that holds {@code current}. */
    Change apply(RecordData current);

    /** Returns the transition that makes this one, which must store the record with a term, and then {@code next}. */
    default Transition then(Transition next) {
        return current -> {
            Change.Put first = (Change.Put) apply(current);
            Change second = next.apply(first.data());
            if (second instanceof Change.Put put && put.term() == null) {
                return new Change.Put(put.data(), first.term());
            }
            return second instanceof Change.Keep ? first : second;
        };
    }
}

package dev.semel.internal.admin;

import dev.semel.RecordInfo;
import dev.semel.State;
import java.util.List;
import java.util.function.Predicate;

/** What an operator can ask for as a "state": each {@link State}, and the groups that the metrics count. */
public enum RecordGroup {
    RUNNING(State.RUNNING),
    IN_DOUBT(State.IN_DOUBT),
    INTERRUPTED(State.INTERRUPTED),
    QUEUED(State.QUEUED),
    DUE(RecordInfo::isDue, State.QUEUED),
    /** Work that is parked while a step is in doubt waits for an operator too. */
    PARKED(RecordInfo::isParked, State.IN_DOUBT, State.PARKED),
    UNDOING(RecordInfo::isUndoing, State.RUNNING, State.IN_DOUBT, State.QUEUED, State.PARKED),
    COMPLETED(State.COMPLETED),
    CANCELLED(State.CANCELLED),
    UNDONE(State.UNDONE);

    @SuppressWarnings("ImmutableEnumChecker") // It has no state.
    final Predicate<RecordInfo> condition;

    @SuppressWarnings("ImmutableEnumChecker") // It is from List.of.
    final List<State> states;

    RecordGroup(State state) {
        this(record -> true, state);
    }

    RecordGroup(Predicate<RecordInfo> condition, State... states) {
        this.condition = condition;
        this.states = List.of(states);
    }
}

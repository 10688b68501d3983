package dev.semel.internal.admin;

import dev.semel.RecordInfo;
import dev.semel.State;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects the records that an operator sees or changes.
 *
 * @param states in the order in which they are listed
 * @param namespace null for every namespace
 * @param keys null for every key
 */
public record RecordFilter(
        List<State> states,
        @Nullable String namespace,
        @Nullable List<String> keys) {
    /** The states are in the order that a record passes through them, so that a listing repeats it and does not miss it. */
    public static final RecordFilter ALL =
            new RecordFilter(List.of(State.RUNNING, State.IN_DOUBT, State.INTERRUPTED, State.COMPLETED), null, null);

    public RecordFilter withState(State state) {
        return new RecordFilter(List.of(state), namespace, keys);
    }

    public RecordFilter withNamespace(String namespace) {
        return new RecordFilter(states, namespace, keys);
    }

    public RecordFilter withKeys(List<String> keys) {
        return new RecordFilter(states, namespace, keys);
    }

    public boolean matches(RecordInfo record) {
        return states.contains(record.state())
                && (namespace == null || namespace.equals(record.namespace()))
                && (keys == null || keys.contains(record.key()));
    }
}

package dev.semel.internal.admin;

import dev.semel.RecordInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects the records that an operator sees or changes.
 *
 * @param group null for every state
 * @param namespace null for every namespace
 * @param keys null for every key
 */
public record RecordFilter(
        @Nullable RecordGroup group,
        @Nullable String namespace,
        @Nullable List<String> keys) {
    public static final RecordFilter ALL = new RecordFilter(null, null, null);

    public RecordFilter withGroup(@Nullable RecordGroup group) {
        return new RecordFilter(group, namespace, keys);
    }

    public RecordFilter withNamespace(String namespace) {
        return new RecordFilter(group, namespace, keys);
    }

    public RecordFilter withKeys(List<String> keys) {
        return new RecordFilter(group, namespace, keys);
    }

    public boolean matches(RecordInfo record) {
        return (group == null || (group.states.contains(record.state()) && group.condition.test(record)))
                && (namespace == null || namespace.equals(record.namespace()))
                && (keys == null || keys.contains(record.key()));
    }
}

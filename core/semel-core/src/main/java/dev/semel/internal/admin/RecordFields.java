package dev.semel.internal.admin;

import dev.semel.RecordInfo;
import dev.semel.internal.Text;
import java.util.LinkedHashMap;
import java.util.Map;

/** The fields that describe a record, in text and in JSON. Scripts rely on their names. */
public final class RecordFields {
    private RecordFields() {}

    /**
     * Returns the fields in display order, without those that do not apply. A value is a string, an integer, a boolean
     * or a list of strings, and is not escaped. No field holds an input or a result.
     */
    public static Map<String, Object> of(RecordInfo record) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", record.id());
        fields.put("key", record.key());
        fields.put("state", Text.kebabCase(record.state()));
        fields.put("namespace", record.namespace());
        fields.put("operation", record.operation());
        record.step().ifPresent(step -> fields.put("step", step));
        if (!record.reference().isEmpty()) {
            fields.put("reference", record.reference());
        }
        // Durable work gives a downstream only its steps' keys. A search there for any other would wrongly find
        // nothing.
        if (!record.isDurable() || record.step().isPresent()) {
            fields.put("downstreamKey", record.downstreamKey());
        }
        fields.put("createdAt", Text.timestamp(record.createdAt()));
        record.expiresAt().ifPresent(time -> fields.put("expiresAt", Text.timestamp(time)));
        record.inDoubtSince().ifPresent(time -> fields.put("inDoubtSince", Text.timestamp(time)));
        record.settlesAt().ifPresent(time -> fields.put("settlesAt", Text.timestamp(time)));
        record.dueAt().ifPresent(time -> fields.put("dueAt", Text.timestamp(time)));
        if (record.isDurable()) {
            fields.put("durable", true);
        }
        boolean unfinishedWork = record.isDurable() && record.expiresAt().isEmpty();
        if (unfinishedWork) {
            fields.put("attempts", record.attempts());
            fields.put("parked", record.isParked());
            fields.put("undoing", record.isUndoing());
            fields.put("pendingSteps", record.pendingSteps());
        }
        if (unfinishedWork || record.finishedSteps() > 0) {
            fields.put("finishedSteps", record.finishedSteps());
            record.finishedStepNames().ifPresent(names -> fields.put("finishedStepNames", names));
        }
        record.cause().ifPresent(cause -> fields.put("cause", cause));
        return fields;
    }
}

package dev.semel.internal.admin;

import dev.semel.RecordInfo;
import dev.semel.internal.Text;
import java.util.LinkedHashMap;
import java.util.Map;

/** The fields that describe a record, in text and in JSON. Scripts rely on their names. */
public final class RecordFields {
    private RecordFields() {}

    /** Returns the fields in display order, without those that do not apply. The values are not escaped. */
    public static Map<String, String> of(RecordInfo record) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("id", record.id());
        fields.put("key", record.key());
        fields.put("state", Text.kebabCase(record.state()));
        fields.put("namespace", record.namespace());
        fields.put("operation", record.operation());
        record.step().ifPresent(step -> fields.put("step", step));
        if (!record.reference().isEmpty()) {
            fields.put("reference", record.reference());
        }
        fields.put("downstreamKey", record.downstreamKey());
        fields.put("createdAt", Text.timestamp(record.createdAt()));
        record.expiresAt().ifPresent(time -> fields.put("expiresAt", Text.timestamp(time)));
        record.inDoubtSince().ifPresent(time -> fields.put("inDoubtSince", Text.timestamp(time)));
        record.settlesAt().ifPresent(time -> fields.put("settlesAt", Text.timestamp(time)));
        record.cause().ifPresent(cause -> fields.put("cause", cause));
        return fields;
    }
}

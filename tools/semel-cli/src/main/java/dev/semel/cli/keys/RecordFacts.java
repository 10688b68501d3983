package dev.semel.cli.keys;

import dev.semel.RecordInfo;
import dev.semel.cli.shell.OutputFields;
import dev.semel.cli.shell.Text;

/** What is shown of a record. Scripts rely on these names. A fact that does not apply is left out. */
final class RecordFacts {
    private RecordFacts() {}

    static OutputFields of(RecordInfo record) {
        OutputFields facts = new OutputFields()
                .add("id", record.id())
                .add("key", record.key())
                .add("state", Text.word(record.state()))
                .add("namespace", record.namespace())
                .add("operation", record.operation());
        record.step().ifPresent(step -> facts.add("step", step));
        if (!record.reference().isEmpty()) {
            facts.add("reference", record.reference());
        }
        facts.add("downstreamKey", record.downstreamKey()).add("createdAt", record.createdAt());
        record.expiresAt().ifPresent(time -> facts.add("expiresAt", time));
        record.inDoubtSince().ifPresent(time -> facts.add("inDoubtSince", time));
        record.settlesAt().ifPresent(time -> facts.add("settlesAt", time));
        record.cause().ifPresent(cause -> facts.add("cause", cause));
        return facts;
    }
}

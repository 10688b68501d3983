package dev.semel.cli.keys;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.cli.shell.FlagValues;
import dev.semel.cli.shell.OutputFields;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.store.OpenStore;
import dev.semel.internal.Text;
import dev.semel.internal.admin.RecordAdmin;
import dev.semel.internal.admin.RecordFields;
import dev.semel.internal.admin.RecordFilter;
import dev.semel.internal.admin.RecordGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** {@code semel keys list}. It keeps only one page in memory. */
@Command(name = "list", description = "List the records of every namespace, unfinished ones first.")
final class ListCommand implements Runnable {
    private final KeysCommand keys;
    private final Terminal terminal;

    @Option(
            names = "--state",
            paramLabel = "STATE",
            converter = StateConverter.class,
            description =
                    "Only those that are running, in-doubt, interrupted, queued, due, parked, undoing, completed, cancelled or undone.")
    @Nullable
    RecordGroup state;

    @Option(names = "--json", description = "Print one JSON object per line.")
    boolean json;

    ListCommand(KeysCommand keys, Terminal terminal) {
        this.keys = keys;
        this.terminal = terminal;
    }

    @Override
    public void run() {
        TablePrinter table = new TablePrinter(terminal, "STATE", "CREATED", "OPERATION", "KEY", "ID");
        RecordFilter filter = RecordFilter.ALL.withGroup(state);
        try (OpenStore open = keys.open();
                Semel semel = KeysCommand.semel(open).build()) {
            new RecordAdmin(semel.records()).forEachPage(filter, page -> print(page, table));
        }
        table.flush();
        if (!json && table.isEmpty()) {
            terminal.printMessage("No " + (state == null ? "" : Text.kebabCase(state) + " ") + "records");
        }
    }

    private void print(List<RecordInfo> page, TablePrinter table) {
        for (RecordInfo record : page) {
            if (json) {
                terminal.println(
                        new OutputFields().addAll(RecordFields.of(record)).json());
            } else {
                table.add(row(record));
            }
        }
        terminal.flush();
    }

    private static List<String> row(RecordInfo record) {
        List<String> cells = new ArrayList<>(List.of(
                "%-11s".formatted(Text.kebabCase(record.state())),
                Text.timestamp(record.createdAt()),
                record.operation(),
                record.key(),
                record.id()));
        if (record.isDurable() && record.expiresAt().isEmpty()) {
            cells.add(progress(record));
        }
        return cells;
    }

    /** Describes unfinished durable work. It follows the id, without a heading, so other rows are as they would be without it. */
    private static String progress(RecordInfo record) {
        StringJoiner text = new StringJoiner(", ");
        if (record.isParked() && record.state() != State.PARKED) {
            text.add("parked");
        }
        if (record.isUndoing()) {
            text.add("undoing");
        }
        record.dueAt().ifPresent(time -> text.add("due " + Text.timestamp(time)));
        text.add("attempts " + record.attempts()).add("finished steps " + record.finishedSteps());
        record.pendingSteps().forEach(step -> text.add("pending " + step));
        return text.toString();
    }

    static final class StateConverter implements ITypeConverter<RecordGroup> {
        @Override
        public RecordGroup convert(String name) {
            return FlagValues.choice(name, List.of(RecordGroup.values()));
        }
    }
}

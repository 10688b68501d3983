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
import java.util.List;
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
            description = "Only those that are running, in-doubt, interrupted or completed.")
    @Nullable
    State state;

    @Option(names = "--json", description = "Print one JSON object per line.")
    boolean json;

    ListCommand(KeysCommand keys, Terminal terminal) {
        this.keys = keys;
        this.terminal = terminal;
    }

    @Override
    public void run() {
        TablePrinter table = new TablePrinter(terminal, "STATE", "CREATED", "OPERATION", "KEY", "ID");
        RecordFilter filter = state == null ? RecordFilter.ALL : RecordFilter.ALL.withState(state);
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
        return List.of(
                "%-11s".formatted(Text.kebabCase(record.state())),
                Text.timestamp(record.createdAt()),
                record.operation(),
                record.key(),
                record.id());
    }

    static final class StateConverter implements ITypeConverter<State> {
        @Override
        public State convert(String name) {
            return FlagValues.choice(name, RecordFilter.ALL.states());
        }
    }
}

package dev.semel.cli.keys;

import dev.semel.RecordInfo;
import dev.semel.Records;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.Text;
import dev.semel.cli.shell.Values;
import dev.semel.cli.store.OpenStore;
import dev.semel.store.Page;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** {@code semel keys list}. It holds one page at a time. */
@Command(name = "list", description = "List the records of every namespace, unfinished ones first.")
final class ListCommand implements Runnable {
    /** In the order of a record's life, so that one that moves on meanwhile is listed twice rather than missed. */
    private static final List<State> STATES =
            List.of(State.RUNNING, State.IN_DOUBT, State.INTERRUPTED, State.COMPLETED);

    private static final int PAGE = 1_000;

    private final KeysCommand keys;
    private final Terminal terminal;

    @Option(
            names = "--state",
            paramLabel = "STATE",
            converter = States.class,
            description = "Only those that are running, in-doubt, interrupted or completed.")
    @Nullable
    State state;

    @Option(names = "--json", description = "Print one JSON object a line.")
    boolean json;

    ListCommand(KeysCommand keys, Terminal terminal) {
        this.keys = keys;
        this.terminal = terminal;
    }

    @Override
    public void run() {
        TablePrinter table = new TablePrinter(terminal, "STATE", "CREATED", "OPERATION", "KEY", "ID");
        try (OpenStore open = keys.open();
                Semel semel = KeysCommand.semel(open).build()) {
            for (State wanted : state == null ? STATES : List.of(state)) {
                list(semel.records(), wanted, table);
            }
        }
        table.printHeld();
        if (!json && table.isEmpty()) {
            terminal.tell("No " + (state == null ? "" : Text.word(state) + " ") + "records");
        }
    }

    private void list(Records records, State wanted, TablePrinter table) {
        String cursor = null;
        do {
            Page<RecordInfo> page = records.list(wanted, cursor, PAGE);
            if (json) {
                page.items()
                        .forEach(record ->
                                terminal.println(RecordFacts.of(record).json()));
            } else {
                page.items().forEach(record -> table.add(row(record)));
            }
            terminal.flush();
            cursor = page.next();
        } while (cursor != null);
    }

    private static List<String> row(RecordInfo record) {
        return List.of(
                "%-11s".formatted(Text.word(record.state())),
                Text.time(record.createdAt()),
                record.operation(),
                record.key(),
                record.id());
    }

    static final class States implements ITypeConverter<State> {
        @Override
        public State convert(String name) {
            return Values.choice(name, STATES);
        }
    }
}

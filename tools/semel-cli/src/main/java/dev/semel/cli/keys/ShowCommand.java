package dev.semel.cli.keys;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.cli.shell.OutputFields;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.store.OpenStore;
import dev.semel.http.internal.admin.HttpRecords;
import dev.semel.internal.admin.RecordFields;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code semel keys show}. */
@Command(name = "show", description = "Show a record: why it is in doubt, since when, and how to resolve it.")
@SuppressWarnings("NullAway.Init") // Picocli sets the flags.
final class ShowCommand implements Runnable {
    private final KeysCommand keys;
    private final Terminal terminal;

    @Parameters(paramLabel = "ID", description = KeysCommand.ID_HELP)
    String id;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    ShowCommand(KeysCommand keys, Terminal terminal) {
        this.keys = keys;
        this.terminal = terminal;
    }

    @Override
    public void run() {
        RecordInfo record;
        try (OpenStore open = keys.open();
                Semel semel = KeysCommand.semel(open).build()) {
            record = KeysCommand.find(semel, id);
        }
        new OutputFields().addAll(RecordFields.of(record)).print(terminal, json);
        if (!json && record.state() == State.IN_DOUBT) {
            suggestResolutions(record);
        }
    }

    private void suggestResolutions(RecordInfo record) {
        String resolve = "  semel keys resolve " + record.id() + keys.storeFlag();
        terminal.println("");
        terminal.println("If it did not happen, and no longer can, let the next retry run it:");
        terminal.println(resolve + " --not-happened");
        if (HttpRecords.isHttp(record)) {
            terminal.println("If it happened, give the response that retries should get:");
            terminal.println(
                    resolve + " --happened --status 200 --header 'Content-Type: application/json' --body FILE");
        } else {
            terminal.println("If it happened, " + ResolveCommand.USE_JAVA + ".");
        }
    }
}

package dev.semel.cli.keys;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.cli.shell.OutputFields;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.store.OpenStore;
import dev.semel.http.internal.admin.HttpRecords;
import dev.semel.internal.admin.RecordFields;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code semel keys show}. */
@Command(name = "show", description = "Show a record: how far it got, why it stopped, and what you can do.")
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
        if (json) {
            return;
        }
        switch (record.state()) {
            case IN_DOUBT -> suggestResolutions(record);
            case PARKED -> suggestChanges(record);
            default -> {}
        }
    }

    private void suggestChanges(RecordInfo record) {
        terminal.println("");
        suggest(
                "Once the cause is fixed, let a node try " + (record.isUndoing() ? "the undo " : "") + "again:",
                "resume",
                record,
                "");
        if (!record.isUndoing()) {
            suggest("Or have its finished steps undone:", "undo", record, "");
        }
        suggest("Or end it as it is, with nothing more run or undone:", "abandon", record, "");
    }

    private void suggestResolutions(RecordInfo record) {
        terminal.println("");
        String next = record.isDurable() ? "let a node go on:" : "let the next retry run it:";
        suggest("If it did not happen, and no longer can, " + next, "resolve", record, " --not-happened");
        if (HttpRecords.isHttp(record)) {
            suggest(
                    "If it happened, give the response that retries should get:",
                    "resolve",
                    record,
                    " --happened --status 200 --header 'Content-Type: application/json' --body FILE");
        } else {
            terminal.println("If it happened, " + ResolveCommand.useJava(record) + ".");
        }
        if (record.isParked()) {
            suggest("To let a node rerun the step, if its policy still allows that:", "resume", record, "");
        }
        if (record.isDurable() && !record.isUndoing()) {
            suggest("To have the work undone instead of finished, do this before you resolve it:", "undo", record, "");
        }
    }

    private void suggest(String purpose, String subcommand, RecordInfo record, String flags) {
        terminal.println(purpose);
        terminal.println("  semel keys " + subcommand + " " + record.id() + keys.storeFlag() + flags);
    }
}

package dev.semel.cli.keys;

import dev.semel.Semel;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.store.OpenStore;
import picocli.CommandLine.Command;

/** {@code semel keys purge}. */
@Command(name = "purge", description = "Delete the expired records now, as a running service does by itself.")
final class PurgeCommand implements Runnable {
    private final KeysCommand keys;
    private final Terminal terminal;

    PurgeCommand(KeysCommand keys, Terminal terminal) {
        this.keys = keys;
        this.terminal = terminal;
    }

    @Override
    public void run() {
        try (OpenStore open = keys.open();
                Semel semel = KeysCommand.semel(open).build()) {
            long deleted = semel.records().purge();
            terminal.println("Deleted " + deleted + " expired " + (deleted == 1 ? "record." : "records."));
        }
    }
}

package dev.semel.cli.keys;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import dev.semel.cli.store.OpenStore;
import dev.semel.cli.store.StoreUrl;
import java.time.Duration;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** {@code semel keys}. It opens the store for its subcommands. */
@Command(
        name = "keys",
        description = "List, inspect, resolve and purge records, and steer durable work, also while the service runs.",
        footer = StoreUrl.HELP)
@SuppressWarnings("NullAway.Init") // Picocli sets the flags.
public final class KeysCommand {
    static final String ID_HELP = "A record's id, as `semel keys list` prints it.";

    private final Terminal terminal;

    @Option(
            names = StoreUrl.FLAG,
            paramLabel = "URL",
            defaultValue = StoreUrl.DEFAULT,
            scope = ScopeType.INHERIT,
            description = "Where the records are. Default: " + StoreUrl.DEFAULT)
    StoreUrl store;

    private KeysCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Returns this command with its subcommands. */
    public static CommandLine tree(Terminal terminal) {
        KeysCommand keys = new KeysCommand(terminal);
        return new CommandLine(keys)
                .addSubcommand(new ListCommand(keys, terminal))
                .addSubcommand(new ShowCommand(keys, terminal))
                .addSubcommand(new ResolveCommand(keys, terminal))
                .addSubcommand(new ChangeCommand.Resume(keys, terminal))
                .addSubcommand(new ChangeCommand.Undo(keys, terminal))
                .addSubcommand(new ChangeCommand.Abandon(keys, terminal))
                .addSubcommand(new PurgeCommand(keys, terminal));
    }

    OpenStore open() {
        if (store.isInMemory()) {
            terminal.printMessage(
                    "This memory: store is new and empty. A gateway's memory: store cannot be read from another process");
        }
        return store.openExisting();
    }

    /** Returns a builder for a Semel that does no background work, because every command ends before the first sweep. */
    static Semel.Builder semel(OpenStore open) {
        return Semel.builder(open.store()).sweepInterval(Duration.ofDays(1));
    }

    static RecordInfo find(Semel semel, String id) {
        return UsageException.forFlag("ID", () -> semel.records().find(id))
                .orElseThrow(() -> new CommandFailedException("There is no record " + id.strip()
                        + ". It has expired, was resolved as not happened, or is in another store"));
    }

    /** Returns who gave a subcommand, for the log. */
    static String source(String subcommand) {
        return "semel keys " + subcommand + ", run by " + System.getProperty("user.name");
    }

    /** Returns the flag that a suggested command needs to reach this store from the same shell, if it needs one. */
    String storeFlag() {
        String variable = terminal.environment().getOrDefault("SEMEL_STORE", StoreUrl.DEFAULT);
        return store.isWritten(variable)
                ? ""
                : " " + StoreUrl.FLAG + " " + store.shellWord().orElse("STORE_URL");
    }
}

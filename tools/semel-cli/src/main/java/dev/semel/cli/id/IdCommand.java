package dev.semel.cli.id;

import dev.semel.cli.shell.Terminal;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code semel id}. */
@Command(name = "id", description = "Issue and decode IDs that cannot collide.")
public final class IdCommand {
    private IdCommand() {}

    /** Returns this command with its subcommands. */
    public static CommandLine tree(Terminal terminal) {
        return new CommandLine(new IdCommand())
                .addSubcommand(new NewCommand(terminal))
                .addSubcommand(new DecodeCommand(terminal));
    }
}

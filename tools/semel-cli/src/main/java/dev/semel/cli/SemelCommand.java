package dev.semel.cli;

import dev.semel.cli.check.CheckCommand;
import dev.semel.cli.demo.DemoCommand;
import dev.semel.cli.id.IdCommand;
import dev.semel.cli.keys.KeysCommand;
import dev.semel.cli.proxy.ProxyCommand;
import dev.semel.cli.shell.FlagValues;
import dev.semel.cli.shell.ListenAddress;
import dev.semel.cli.shell.LogFormat;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.store.SchemaCommand;
import dev.semel.cli.store.StoreUrl;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The tree of commands. Every command in it gets help, {@code SEMEL_*} variables and one-line errors. */
@Command(
        name = "semel",
        description = "Makes a retried operation take effect once.",
        footer = {
            "%nFor a command's flags: semel COMMAND --help",
            "Every flag can also come from a variable: --upstream-timeout from SEMEL_UPSTREAM_TIMEOUT.",
            "Exit codes: 0 success, 1 failed, 2 wrong usage, 3 out of memory."
        })
final class SemelCommand {
    private static final int HELP_WIDTH = 100;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            hidden = true)
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private SemelCommand() {}

    static CommandLine tree(Terminal terminal) {
        CommandLine semel = new CommandLine(new SemelCommand())
                .addSubcommand(new DemoCommand(terminal))
                .addSubcommand(ProxyCommand.commandLine(terminal))
                .addSubcommand(KeysCommand.tree(terminal))
                .addSubcommand(new CheckCommand(terminal))
                .addSubcommand(IdCommand.tree(terminal))
                .addSubcommand(new SchemaCommand(terminal));
        String version = SemelCommand.class.getPackage().getImplementationVersion();
        semel.getCommandSpec().version("semel " + Objects.requireNonNullElse(version, "(unpackaged)"));
        layOutHelp(semel);
        return semel.setExpandAtFiles(false)
                .registerConverter(ListenAddress.class, ListenAddress::parse)
                .registerConverter(StoreUrl.class, StoreUrl::parse)
                .registerConverter(LogFormat.class, name -> FlagValues.choice(name, List.of(LogFormat.values())))
                .registerConverter(Duration.class, FlagValues::duration)
                .registerConverter(URI.class, FlagValues::url)
                .registerConverter(Long.class, FlagValues::number)
                .registerConverter(long.class, FlagValues::number)
                .registerConverter(boolean.class, FlagValues::bool);
    }

    private static void layOutHelp(CommandLine command) {
        command.getCommandSpec()
                .usageMessage()
                .width(HELP_WIDTH)
                .longOptionsMaxWidth(30)
                .sortOptions(false)
                .abbreviateSynopsis(true)
                .descriptionHeading("%n")
                .parameterListHeading("%n")
                .optionListHeading("%nOptions:%n")
                .commandListHeading("%nCommands:%n");
        command.getSubcommands().values().forEach(SemelCommand::layOutHelp);
    }
}

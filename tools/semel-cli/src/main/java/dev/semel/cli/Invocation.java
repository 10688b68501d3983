package dev.semel.cli;

import dev.semel.NotInDoubtException;
import dev.semel.RefusedException;
import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.OutputClosedException;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import dev.semel.id.IdException;
import dev.semel.internal.admin.RecordAdmin.ResolutionUnknownException;
import dev.semel.store.StoreException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** Runs the command once and returns its exit code. Every error becomes one line on standard error. */
final class Invocation {
    private Invocation() {}

    static int run(List<String> arguments, Terminal terminal) {
        CommandLine root = SemelCommand.tree(terminal);
        EnvironmentFlags variables = new EnvironmentFlags(root, arguments, terminal.environment());
        try {
            try {
                execute(root.parseArgs(variables.arguments()), terminal);
            } finally {
                terminal.flush();
            }
            return ExitCode.OK;
        } catch (OutputClosedException e) {
            return ExitCode.OK;
        } catch (ParameterException e) {
            terminal.printMessage(variables.addVariableNames(UsageErrors.describe(e)));
            return ExitCode.USAGE;
        } catch (UsageException e) {
            terminal.printMessage(variables.addVariableNames(String.valueOf(e.getMessage())));
            return ExitCode.USAGE;
        } catch (CommandFailedException
                | StoreException
                | RefusedException
                | NotInDoubtException
                | ResolutionUnknownException
                | IdException
                | UncheckedIOException e) {
            terminal.printMessage(String.valueOf(e.getMessage()));
            return ExitCode.SOFTWARE;
        } catch (RuntimeException e) {
            StackTraceElement[] stack = e.getStackTrace();
            terminal.printMessage("Unexpected " + e + (stack.length == 0 ? "" : " at " + stack[0]));
            return ExitCode.SOFTWARE;
        }
    }

    private static void execute(ParseResult parsed, Terminal terminal) {
        List<CommandLine> path = parsed.asCommandLineList();
        CommandLine command = path.get(path.size() - 1);
        StringWriter help = new StringWriter();
        if (path.stream().anyMatch(CommandLine::isUsageHelpRequested)) {
            command.usage(new PrintWriter(help));
        } else if (parsed.isVersionHelpRequested()) {
            path.get(0).printVersionHelp(new PrintWriter(help));
        } else if (command.getCommandSpec().userObject() instanceof Runnable action) {
            EnvironmentFlags.refuseMisspeltVariables(command, terminal.environment());
            action.run();
        } else {
            throw new UsageException(UsageErrors.commandNeeded(command));
        }
        help.toString().lines().forEach(terminal::println);
    }
}

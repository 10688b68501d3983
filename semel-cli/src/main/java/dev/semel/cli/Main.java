package dev.semel.cli;

import dev.semel.cli.shell.Logs;
import dev.semel.cli.shell.Terminal;
import java.util.List;

/** The process's entry point. */
public final class Main {
    private Main() {}

    /** Runs one command, and exits with 0 if it went well, 1 if it failed, and 2 if it was used wrongly. */
    public static void main(String[] args) {
        List<String> arguments = List.of(args);
        Terminal terminal = Terminal.ofProcess(arguments);
        Logs.sendTo(terminal);
        System.exit(Invocation.run(arguments, terminal));
    }
}

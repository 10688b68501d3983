package dev.semel.cli;

import dev.semel.cli.shell.LogHandler;
import dev.semel.cli.shell.OutOfMemoryExit;
import dev.semel.cli.shell.Terminal;
import java.util.List;

/** The process's entry point. */
public final class Main {
    private Main() {}

    /** Runs one command, and exits with 0 if it went well, 1 if it failed, 2 if it was used wrongly, 3 if memory ran out. */
    public static void main(String[] args) {
        List<String> arguments = List.of(args);
        Terminal terminal = Terminal.ofProcess(arguments);
        LogHandler logs = LogHandler.sendTo(terminal, OutOfMemoryExit.install());
        int exitCode = Invocation.run(arguments, terminal);
        logs.close();
        System.exit(exitCode);
    }
}

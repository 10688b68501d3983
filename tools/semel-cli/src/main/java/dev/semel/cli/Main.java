package dev.semel.cli;

import dev.semel.cli.shell.LogHandler;
import dev.semel.cli.shell.OutOfMemoryExit;
import dev.semel.cli.shell.Terminal;
import java.util.List;

/** The process's entry point. */
public final class Main {
    private Main() {}

    /** Runs one command. The exit code is 0 for success, 1 for failure, 2 for wrong usage and 3 for out of memory. */
    public static void main(String[] args) {
        List<String> arguments = List.of(args);
        Terminal terminal = Terminal.ofProcess(arguments);
        LogHandler logs = LogHandler.sendTo(terminal, OutOfMemoryExit.install());
        int exitCode = Invocation.run(arguments, terminal);
        logs.close();
        System.exit(exitCode);
    }
}

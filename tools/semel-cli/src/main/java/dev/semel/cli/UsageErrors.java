package dev.semel.cli;

import dev.semel.cli.shell.UsageException;
import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Writes the message for a command line that cannot be parsed. Picocli's own messages quote the arguments, and after a
 * mistake, such as a missing flag or an unquoted space, any argument can be a password. These messages quote only text
 * that looks like a flag or a command.
 */
final class UsageErrors {
    private static final Pattern FLAG = Pattern.compile("--[a-z][a-z-]{0,30}|-[a-zA-Z]");
    private static final Pattern WORD = Pattern.compile("[a-z]{1,20}");

    private UsageErrors() {}

    static String describe(ParameterException problem) {
        String seeHelp = seeHelp(problem.getCommandLine());
        ArgSpec argument = problem.getArgSpec();
        if (problem instanceof UnmatchedArgumentException unmatched) {
            return unmatched(unmatched);
        }
        if (problem instanceof OverwrittenOptionException repeated) {
            return name(repeated.getOverwritten()) + " is given twice. Give it once";
        }
        if (problem instanceof MissingParameterException missing) {
            // Picocli reports missing arguments before unknown ones, and a typing mistake causes both.
            List<String> unknown = problem.getCommandLine().getUnmatchedArguments();
            return unknown.isEmpty() && !missing.getMissing().isEmpty()
                    ? usage(missing.getMissing().get(0)) + " is needed" + seeHelp
                    : unmatched(new UnmatchedArgumentException(problem.getCommandLine(), unknown));
        }
        if (argument != null && problem.getCause() instanceof UsageException reason) {
            return name(argument) + ": " + reason.getMessage();
        }
        return (argument == null ? "The arguments are" : name(argument) + " is") + " not valid" + seeHelp;
    }

    static String commandNeeded(CommandLine group) {
        return "Name a command: " + String.join(", ", group.getSubcommands().keySet()) + seeHelp(group);
    }

    private static String unmatched(UnmatchedArgumentException problem) {
        CommandLine command = problem.getCommandLine();
        String first = problem.getUnmatched().stream().findFirst().orElse("");
        String flag = first.split("=", 2)[0];
        if (FLAG.matcher(flag).matches()) {
            List<String> similar = problem.getSuggestions();
            String hint = similar.isEmpty() ? seeHelp(command) : ". Did you mean " + String.join(" or ", similar) + "?";
            return "There is no flag " + flag + hint;
        }
        if (command.getSubcommands().isEmpty()) {
            return "An argument belongs to no flag. Put quotes around a value that has spaces" + seeHelp(command);
        }
        return (WORD.matcher(first).matches() ? "There is no command \"" + first + "\". " : "")
                + commandNeeded(command);
    }

    private static String name(ArgSpec argument) {
        return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
    }

    private static String usage(ArgSpec argument) {
        return argument.isOption() ? name(argument) + " " + argument.paramLabel() : name(argument);
    }

    private static String seeHelp(CommandLine command) {
        return ". See `" + command.getCommandSpec().qualifiedName() + " --help`";
    }
}

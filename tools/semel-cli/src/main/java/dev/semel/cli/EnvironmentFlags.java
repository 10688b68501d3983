package dev.semel.cli;

import dev.semel.cli.config.VariableNames;
import dev.semel.cli.store.StoreUrl;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Adds flags from {@code SEMEL_*} variables to a command line that does not have them. They become arguments and not
 * picocli's defaults, because picocli shows a default in the help, and expands a <code>${</code> in a password.
 */
final class EnvironmentFlags {
    private final List<String> arguments;
    private final Map<String, String> variableOfFlag = new LinkedHashMap<>();

    EnvironmentFlags(CommandLine root, List<String> given, Map<String, String> environment) {
        arguments = new ArrayList<>(given);
        CommandLine command = root;
        int afterName = 0;
        for (int i = 0; i < given.size(); i++) {
            CommandLine subcommand = command.getSubcommands().get(given.get(i));
            if (subcommand != null) {
                command = subcommand;
                afterName = i + 1;
            }
        }
        List<OptionSpec> options = command.getCommandSpec().options();
        if (options.stream().anyMatch(option -> isHelp(option) && isGiven(given, option))) {
            return;
        }
        for (OptionSpec option : options) {
            String flag = option.longestName();
            String variable = VariableNames.of(flag.substring("--".length()));
            String value = environment.get(variable);
            if (value != null
                    && !isHelp(option)
                    && !isGiven(given, option)
                    && isSet(value, option)
                    && !isOverruled(flag, given)) {
                variableOfFlag.put(flag, variable);
                List<String> values = option.isMultiValue() ? value.lines().toList() : List.of(value);
                arguments.addAll(
                        afterName, values.stream().map(one -> flag + "=" + one).toList());
            }
        }
    }

    /** Refuses a variable that looks like a misspelling of the variable for one of this command's flags. */
    static void refuseMisspeltVariables(CommandLine command, Map<String, String> environment) {
        new VariableNames(environment, command)
                .refuseNearMisses(
                        VariableNames.flagsOf(command),
                        name -> command.getParseResult().hasMatchedOption("--" + name),
                        name -> "set " + VariableNames.of(name) + " if that is what you meant");
    }

    /** An empty variable counts as unset, except for the store: that is probably a missing secret, and must not select SQLite. */
    private static boolean isSet(String value, OptionSpec option) {
        return !value.isBlank() || option.type() == StoreUrl.class;
    }

    /** The doubt policy and the resolver are one choice, so a flag for either overrules the other's variable. */
    private static boolean isOverruled(String flag, List<String> given) {
        String line = String.join(" ", given);
        return switch (flag) {
            case "--on-doubt" -> line.matches("(?s)(.* )?--resolver[ =].*");
            case "--resolver" -> line.matches("(?is)(.* )?--on-doubt[ =](hold|rerun)( .*)?");
            default -> false;
        };
    }

    private static boolean isHelp(OptionSpec option) {
        return option.usageHelp() || option.versionHelp();
    }

    private static boolean isGiven(List<String> arguments, OptionSpec option) {
        List<String> names = List.of(option.names());
        return arguments.stream().map(EnvironmentFlags::flagOf).anyMatch(names::contains);
    }

    /** A value may be joined to its flag, as in {@code --count=2} and {@code -XPUT}. */
    private static String flagOf(String argument) {
        return argument.matches("(?s)-[a-zA-Z].+") ? argument.substring(0, 2) : argument.split("=", 2)[0];
    }

    /** Returns the given arguments and those from variables. */
    String[] arguments() {
        return arguments.toArray(String[]::new);
    }

    /** For each flag in the message that came from a variable, appends the name of that variable. */
    String addVariableNames(String message) {
        StringBuilder explained = new StringBuilder(message);
        variableOfFlag.forEach((flag, variable) -> {
            if (Pattern.compile(flag + "(?![\\w-])").matcher(message).find()) {
                explained.append(" (%s is set by %s)".formatted(flag, variable));
            }
        });
        return explained.toString();
    }
}

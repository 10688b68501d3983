package dev.semel.cli.proxy;

import static dev.semel.gateway.internal.config.SettingTable.ON_DOUBT;
import static dev.semel.gateway.internal.config.SettingTable.RESOLVER;

import dev.semel.cli.config.ConfigEntry;
import dev.semel.cli.config.ConfigSection;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Merges the flags, including those from variables, with the top of the file. A flag wins. Afterwards the section has
 * all of the gateway's settings, and the command's fields have the other options: those for the store, the admin port
 * and the log.
 */
final class FlagMerger {
    private static final Set<String> NOT_IN_A_FILE = Set.of("help", "config", "check");
    private static final Pattern FLAG = Pattern.compile("--([a-z-]+)");

    private final CommandLine command;
    private final Map<String, OptionSpec> options;
    private final Map<String, Object> given = new HashMap<>();
    private final Map<String, ConfigEntry> fromFile = new HashMap<>();

    FlagMerger(CommandLine command) {
        this.command = command;
        this.options = command.getCommandSpec().options().stream()
                .collect(Collectors.toMap(FlagMerger::nameOf, option -> option));
        command.getParseResult().matchedOptions().forEach(option -> given.put(nameOf(option), option.getValue()));
    }

    /** Returns the names of the flags that the file can also give. */
    List<String> names() {
        return options.keySet().stream()
                .filter(name -> !NOT_IN_A_FILE.contains(name))
                .toList();
    }

    /** Returns whether the command line, a variable or the file gave this option of the command. */
    boolean isGiven(String name) {
        return given.containsKey(name) || fromFile.containsKey(name);
    }

    void merge(ConfigSection top, Set<String> gatewaySettings, Terminal terminal) {
        given.keySet().forEach(top::remove);
        dropOverruledDoubtSetting(top);
        List<String> arguments = new ArrayList<>();
        for (ConfigEntry entry : top.all()) {
            OptionSpec option = options.get(entry.name());
            if (option != null && !option.isMultiValue()) {
                String argument = option.longestName() + "=" + entry.read(ConfigEntry::text);
                terminal.hidePasswords(List.of(argument));
                if (!gatewaySettings.contains(entry.name())) {
                    arguments.add(argument);
                    fromFile.put(entry.name(), entry);
                }
            }
        }
        parse(arguments);
        given.forEach((name, value) -> {
            if (gatewaySettings.contains(name)) {
                top.put(ConfigEntry.ofFlag(name, value));
            } else {
                // Parsing has reset it.
                Objects.requireNonNull(options.get(name)).setValue(value);
            }
        });
    }

    /** Turns an error about an option that came from the file into an error at its line. */
    UsageException locate(UsageException error) {
        String message = String.valueOf(error.getMessage());
        Optional<ConfigEntry> first = FLAG.matcher(message)
                .results()
                .map(flag -> fromFile.get(flag.group(1)))
                .filter(Objects::nonNull)
                .findFirst();
        String withoutDashes = FLAG.matcher(message)
                .replaceAll(flag -> Matcher.quoteReplacement(flag.group(fromFile.containsKey(flag.group(1)) ? 1 : 0)));
        return first.map(entry -> entry.error(withoutDashes)).orElse(error);
    }

    /** The policy and the resolver are one choice, so a flag for either also overrules the other in the file. */
    private void dropOverruledDoubtSetting(ConfigSection top) {
        if (given.containsKey(RESOLVER.name())) {
            top.remove(ON_DOUBT.name());
        }
        if (given.get(ON_DOUBT.name()) instanceof String policy
                && !policy.strip().equalsIgnoreCase("ask")) {
            top.remove(RESOLVER.name());
        }
    }

    private void parse(List<String> arguments) {
        try {
            command.parseArgs(arguments.toArray(String[]::new));
        } catch (ParameterException e) {
            String name = e.getArgSpec() instanceof OptionSpec option ? option.longestName() : "A setting";
            String why =
                    e.getCause() instanceof UsageException reason ? reason.getMessage() : "That value is not valid";
            throw new UsageException(name + ": " + why);
        }
    }

    private static String nameOf(OptionSpec option) {
        return option.longestName().substring("--".length());
    }
}

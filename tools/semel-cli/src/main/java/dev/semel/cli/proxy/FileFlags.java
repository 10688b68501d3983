package dev.semel.cli.proxy;

import dev.semel.cli.config.ConfigEntry;
import dev.semel.cli.config.ConfigSection;
import dev.semel.cli.shell.Misuse;
import dev.semel.cli.shell.Terminal;
import dev.semel.gateway.OnDoubt;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** Fills in the flags that neither the command line nor a variable gave, from the file's settings of the same names. */
final class FileFlags {
    private static final Set<String> NOT_IN_A_FILE = Set.of("help", "config", "check");
    private static final Pattern FLAG = Pattern.compile("--([a-z-]+)");

    private final CommandLine command;
    private final Map<String, OptionSpec> options;
    private final ParseResult commandLine;
    private final Map<String, ConfigEntry> taken = new LinkedHashMap<>();

    FileFlags(CommandLine command) {
        this.command = command;
        this.commandLine = command.getParseResult();
        this.options = command.getCommandSpec().options().stream()
                .filter(option -> !NOT_IN_A_FILE.contains(nameOf(option)))
                .collect(Collectors.toMap(FileFlags::nameOf, option -> option));
    }

    Set<String> names() {
        return options.keySet();
    }

    /** Whether the command line, a variable or the file gave this flag. */
    boolean isGiven(String name) {
        return commandLine.hasMatchedOption("--" + name) || taken.containsKey(name);
    }

    /** Sets the flags, and removes from the file each setting that is thereby dealt with or overruled. */
    void takeFrom(ConfigSection file, Terminal terminal) {
        Map<OptionSpec, @Nullable Object> given = new HashMap<>();
        commandLine.matchedOptions().forEach(option -> given.put(option, option.getValue()));
        given.keySet().forEach(option -> file.remove(nameOf(option)));
        dropOverruledDoubtSettings(file, given);

        List<String> arguments = new ArrayList<>();
        for (ConfigEntry setting : file.all()) {
            OptionSpec option = options.get(setting.name());
            if (option != null && !option.isMultiValue()) {
                setting.use(it -> arguments.add(option.longestName() + "=" + it.text()));
                taken.put(setting.name(), setting);
                file.remove(setting.name());
            }
        }
        terminal.conceal(arguments);
        parse(arguments);
        given.forEach(OptionSpec::setValue);
    }

    /** Makes a complaint about flags that came from the file into one about its line. */
    Misuse locate(Misuse misuse) {
        String message = String.valueOf(misuse.getMessage());
        Optional<ConfigEntry> blamed = FLAG.matcher(message)
                .results()
                .filter(flag -> taken.containsKey(flag.group(1)))
                .min(Comparator.comparingInt(flag -> flag.start()))
                .map(flag -> taken.get(flag.group(1)));
        String reworded = FLAG.matcher(message)
                .replaceAll(flag -> Matcher.quoteReplacement(flag.group(taken.containsKey(flag.group(1)) ? 1 : 0)));
        return blamed.map(setting -> setting.refusal(reworded)).orElse(misuse);
    }

    /** The policy and the resolver are one choice, so a flag for either also overrules the file's other. */
    private void dropOverruledDoubtSettings(ConfigSection file, Map<OptionSpec, @Nullable Object> given) {
        if (given.containsKey(options.get("resolver"))) {
            file.remove("on-doubt");
        }
        if (given.get(options.get("on-doubt")) instanceof OnDoubt policy && policy != OnDoubt.ASK) {
            file.remove("resolver");
        }
    }

    private void parse(List<String> arguments) {
        try {
            command.parseArgs(arguments.toArray(String[]::new));
        } catch (ParameterException e) {
            String name = e.getArgSpec() instanceof OptionSpec option ? option.longestName() : "A setting";
            String why = e.getCause() instanceof Misuse reason ? reason.getMessage() : "That value is not valid";
            throw new Misuse(name + ": " + why);
        }
    }

    private static String nameOf(OptionSpec option) {
        return option.longestName().substring("--".length());
    }
}

package dev.semel.cli.config;

import dev.semel.cli.shell.UsageException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * Knows the commands' {@code SEMEL_*} variables, and refuses names that look like them. A misspelt
 * variable would be ignored, and its setting may be what keeps callers apart. Other unknown names are left alone,
 * since a platform, a deployment script or a Spring application can share the prefix.
 */
public final class VariableNames {
    private static final String PREFIX = "SEMEL_";

    /** What Kubernetes and Docker inject for a service whose name starts with semel, and what Semel's own tests set. */
    private static final Pattern FOREIGN = Pattern.compile(
            "SEMEL(_\\w+)?_(PORT(_\\d+_(TCP|UDP|SCTP)(_\\w+)?)?|SERVICE_HOST|SERVICE_PORT(_\\w+)?)|SEMEL_(ENV|TEST)_\\w+");

    /** Words that people add to a name, or leave out of it, and still mean the same setting. */
    private static final Set<String> OPTIONAL_WORDS = Set.of(
            "ADDR", "ADDRESS", "DSN", "FILE", "GATEWAY", "HEADER", "HEADERS", "HTTP", "MS", "NAME", "NAMES", "PATH",
            "PROXY", "SECONDS", "URI", "URL");

    /** Words such as KEY and DATA are too common to identify a setting by themselves. */
    private static final int MIN_SIGNIFICANT_LETTERS = 5;

    private static final int LETTERS_PER_TYPO = 4;

    private final Map<String, String> environment;
    private final Set<String> known;

    /** Knows the variables of this command, and of every other in its tree. */
    public VariableNames(Map<String, String> environment, CommandLine command) {
        this.environment = new TreeMap<>(environment);
        this.known = flagsUnder(command.getCommandSpec().root().commandLine())
                .map(VariableNames::of)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Returns the names, without their dashes, of the command's flags that a variable can give. */
    public static List<String> flagsOf(CommandLine command) {
        return command.getCommandSpec().options().stream()
                .filter(option -> !option.usageHelp() && !option.versionHelp())
                .map(option -> option.longestName().replaceFirst("^-+", ""))
                .toList();
    }

    private static Stream<String> flagsUnder(CommandLine command) {
        return Stream.concat(
                flagsOf(command).stream(),
                command.getSubcommands().values().stream().flatMap(VariableNames::flagsUnder));
    }

    /** Returns the variable for the setting with this name, such as {@code upstream-timeout}. */
    public static String of(String setting) {
        return PREFIX + setting.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    /**
     * Throws {@link UsageException} for a variable that no command reads, and that seems to be meant for one of these settings.
     *
     * @param isGiven whether a setting has its value anyway. A longer name may then be a part of that value.
     * @param remedy says how to give a setting
     */
    public void refuseNearMisses(Collection<String> settings, Predicate<String> isGiven, UnaryOperator<String> remedy) {
        environment.forEach((variable, value) -> {
            if (!value.isBlank()
                    && !known.contains(variable)
                    && !FOREIGN.matcher(variable).matches()) {
                Optional<String> meant = settings.stream()
                        .filter(setting -> isMisspelling(variable, setting)
                                || (isRewording(variable, setting) && !isGiven.test(setting)))
                        .min(Comparator.comparingInt(setting -> Spelling.edits(variable, of(setting))));
                if (meant.isPresent()) {
                    throw new UsageException(variable + " has no effect. Unset it, and " + remedy.apply(meant.get()));
                }
            }
        });
    }

    private static boolean isMisspelling(String variable, String setting) {
        int typos = variable.startsWith(PREFIX) ? Math.max(1, setting.length() / LETTERS_PER_TYPO) : 1;
        return Spelling.edits(variable, of(setting)) <= typos;
    }

    private static boolean isRewording(String variable, String setting) {
        if (!variable.startsWith(PREFIX)) {
            return false;
        }
        List<String> words = significantWords(variable);
        return String.join("", words).length() >= MIN_SIGNIFICANT_LETTERS
                && words.equals(significantWords(of(setting)));
    }

    private static List<String> significantWords(String variable) {
        return Arrays.stream(variable.substring(PREFIX.length()).split("_+"))
                .filter(word -> !OPTIONAL_WORDS.contains(word))
                .map(word -> word.replaceFirst("S$", ""))
                .sorted()
                .toList();
    }
}

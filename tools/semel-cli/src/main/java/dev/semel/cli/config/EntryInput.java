package dev.semel.cli.config;

import dev.semel.cli.shell.FlagValues;
import dev.semel.cli.shell.ListenAddress;
import dev.semel.cli.shell.UsageException;
import dev.semel.gateway.internal.config.Setting;
import dev.semel.gateway.internal.config.SettingInput;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads an entry's value as the type that its setting needs. Numbers are decimal. A leading zero is refused, because
 * YAML's versions disagree on what it means.
 */
record EntryInput(ConfigSection section, ConfigEntry entry) implements SettingInput {
    private static final Pattern SIZE = Pattern.compile("(0|[1-9]\\d{0,11}) ?([a-z]*)");
    private static final Pattern STATUSES = Pattern.compile("([2-9])xx|([2-9]\\d\\d)(?: ?- ?([2-9]\\d\\d))?");
    private static final double MAX_SIZE = 0x1p50;
    private static final Map<String, Long> UNITS = Map.of(
            "", 1L,
            "b", 1L,
            "kb", 1_000L,
            "mb", 1_000_000L,
            "gb", 1_000_000_000L,
            "kib", 1L << 10,
            "mib", 1L << 20,
            "gib", 1L << 30);

    @Override
    public String text() {
        return entry.text();
    }

    @Override
    public String[] texts() {
        return entry.texts().toArray(String[]::new);
    }

    @Override
    public String[] words() {
        return entry.texts().stream()
                .flatMap(text -> Arrays.stream(text.split(",", -1)))
                .map(String::strip)
                .toArray(String[]::new);
    }

    @Override
    public boolean bool() {
        return FlagValues.bool(text());
    }

    @Override
    public int count() {
        if (!text().matches("0|[1-9]\\d{0,8}")) {
            throw new UsageException("Give a whole number of at most 9 digits, with no leading zero");
        }
        return Integer.parseInt(text());
    }

    @Override
    public long size() {
        Matcher size = SIZE.matcher(text().toLowerCase(Locale.ROOT));
        Long unit = size.matches() ? UNITS.get(size.group(2)) : null;
        if (unit == null || Double.parseDouble(size.group(1)) * unit > MAX_SIZE) {
            throw new UsageException(
                    "Give a size, such as 4096, 512KiB, 10MiB or 1GiB: a whole number with no leading zero");
        }
        return Long.parseLong(size.group(1)) * unit;
    }

    @Override
    public int intSize() {
        if (size() > Integer.MAX_VALUE) {
            throw new UsageException("That is over the limit: 1 GiB for a request, and 63 MiB for a response");
        }
        return (int) size();
    }

    @Override
    public int[] statuses() {
        return Arrays.stream(words())
                .flatMapToInt(EntryInput::statusesIn)
                .distinct()
                .toArray();
    }

    @Override
    public Duration duration() {
        return FlagValues.duration(text());
    }

    @Override
    public URI url() {
        return FlagValues.url(text());
    }

    @Override
    public InetSocketAddress address() {
        ListenAddress address = ListenAddress.parse(text());
        return InetSocketAddress.createUnresolved(address.host(), address.port());
    }

    @Override
    public Path file() {
        try {
            return Path.of(entry.position().file()).resolveSibling(text());
        } catch (InvalidPathException e) {
            throw new UsageException("Give the name of a file");
        }
    }

    @Override
    public <E extends Enum<E>> E choice(E[] choices) {
        return FlagValues.choice(text(), List.of(choices));
    }

    @Override
    public Optional<SettingInput> sibling(Setting<?> other) {
        return section.get(other.name()).map(sibling -> new EntryInput(section, sibling));
    }

    private static IntStream statusesIn(String word) {
        Matcher statuses = STATUSES.matcher(word.toLowerCase(Locale.ROOT));
        if (statuses.matches() && statuses.group(1) != null) {
            int first = Integer.parseInt(statuses.group(1)) * 100;
            return IntStream.range(first, first + 100);
        }
        if (statuses.matches()) {
            int first = Integer.parseInt(statuses.group(2));
            int last = statuses.group(3) == null ? first : Integer.parseInt(statuses.group(3));
            if (first <= last) {
                return IntStream.rangeClosed(first, last);
            }
        }
        throw new UsageException("Give statuses from 200 to 999, such as [401, 4xx, 502-504]");
    }
}

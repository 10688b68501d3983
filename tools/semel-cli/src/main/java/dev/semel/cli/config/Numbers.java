package dev.semel.cli.config;

import dev.semel.cli.shell.Misuse;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads numbers, in decimal alone. A leading zero is refused, because YAML's versions disagree on what it means. */
public final class Numbers {
    private static final String NUMBER = "(0|[1-9]\\d{0,8})";
    private static final Pattern SIZE = Pattern.compile("(0|[1-9]\\d{0,11}) ?([a-z]*)");
    private static final Pattern STATUSES = Pattern.compile("([2-9])xx|([2-9]\\d\\d)(?: ?- ?([2-9]\\d\\d))?");
    private static final double LARGEST_SIZE = 0x1p50;
    private static final Map<String, Long> UNITS = Map.of(
            "", 1L,
            "b", 1L,
            "kb", 1_000L,
            "mb", 1_000_000L,
            "gb", 1_000_000_000L,
            "kib", 1L << 10,
            "mib", 1L << 20,
            "gib", 1L << 30);

    private Numbers() {}

    /** A whole number. */
    public static int count(String text) {
        if (!text.matches(NUMBER)) {
            throw new Misuse("Give a whole number of at most 9 digits, with no leading zero");
        }
        return Integer.parseInt(text);
    }

    /** A number of bytes, with or without a unit. */
    public static long size(String text) {
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        Long unit = size.matches() ? UNITS.get(size.group(2)) : null;
        if (unit == null || Double.parseDouble(size.group(1)) * unit > LARGEST_SIZE) {
            throw new Misuse("Give a size, such as 4096, 512KiB, 10MiB or 1GiB: a whole number with no leading zero");
        }
        return Long.parseLong(size.group(1)) * unit;
    }

    /** A size of less than 2 GiB. */
    public static int smallSize(String text) {
        long bytes = size(text);
        if (bytes > Integer.MAX_VALUE) {
            throw new Misuse("That is over the limit: 1 GiB for a request, and 63 MiB for a response");
        }
        return (int) bytes;
    }

    /** HTTP statuses, each alone, as a class or as a range. */
    public static int[] statuses(String... words) {
        return Arrays.stream(words).flatMapToInt(Numbers::statusesIn).distinct().toArray();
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
        throw new Misuse("Give statuses from 200 to 999, such as [401, 4xx, 502-504]");
    }
}

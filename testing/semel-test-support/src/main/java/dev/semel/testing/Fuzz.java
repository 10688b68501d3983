package dev.semel.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One seeded case of a fuzz test: it makes up input, and damages it. A failure names its case, which
 * {@code -Dsemel.case=N} runs alone. {@code -Dsemel.fuzz=N} runs N times as many cases.
 *
 * <p>A case also fails if it allocates or computes far more than its small input could justify, or never ends.
 */
public final class Fuzz {
    private static final long MOST_BYTES = 64 << 20;
    private static final long MOST_CPU_NANOS = 3_000_000_000L;
    private static final Duration LONGEST_CASE = Duration.ofMinutes(2);
    private static final int LONGEST_REPEAT = 6_000;
    private static final int LONGEST_SHOWN = 600;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Characters that parsers trip on: controls, spaces and digits that only Unicode knows, and half a pair. */
    private static final String ODD = "\0\t\n\r \033\177\u0085\u00a0\u00e9\u00ff\u0130\u0661\u2028\ud800\ufeff\ufffd";

    /** Lengths and counts at their limits, in four bytes and as variable-length numbers, and bad UTF-8. */
    private static final String[] BINARY = {
        "\0",
        "\1",
        "\2",
        "\u007f",
        "\u0080",
        "\u00ff",
        "\u0080\0",
        "\u00c0\u00af",
        "\r\n",
        "\0\0\0\0",
        "\u007f\u00ff\u00ff\u00f0",
        "\u00ff\u00ff\u00ff\u00ff",
        "\u00f0\u00ff\u00ff\u00ff\7",
        "\u00ff".repeat(9) + "\u007f"
    };

    /** What must hold for every case. */
    @FunctionalInterface
    public interface Property {
        /** Throws unless it holds for this case. Returns a word for how the case went, such as "refused". */
        String check(Fuzz fuzz) throws Exception;
    }

    private final SplittableRandom random;
    private final long caseNumber;
    private final long startedAt = System.nanoTime();
    private volatile String lastInput = "";

    private Fuzz(long caseNumber) {
        this.caseNumber = caseNumber;
        random = new SplittableRandom(caseNumber);
    }

    /** Checks a property, and that the cases between them went in each of the expected ways and in no other. */
    public static void run(int usualCases, Set<String> expectedWays, Property property) {
        Long only = Long.getLong("semel.case");
        if (only != null) {
            checkAll(LongStream.of(only), property, LONGEST_CASE);
            return;
        }
        Set<String> ways =
                checkAll(LongStream.range(0, usualCases * Long.getLong("semel.fuzz", 1)), property, LONGEST_CASE);
        if (!ways.equals(expectedWays)) {
            throw new AssertionError("The cases went as " + ways + ", not as " + new TreeSet<>(expectedWays));
        }
    }

    /** Checks a property whose cases all go one way. */
    public static void run(int usualCases, Check check) {
        run(usualCases, Set.of(""), fuzz -> {
            check.accept(fuzz);
            return "";
        });
    }

    /** A property with nothing to say about how a case went. */
    @FunctionalInterface
    public interface Check {
        /** Throws unless it holds for this case. */
        void accept(Fuzz fuzz) throws Exception;
    }

    /** Checks the cases on another thread, so that this one can name a case that never ends. Returns their ways. */
    static Set<String> checkAll(LongStream numbers, Property property, Duration longestCase) {
        AtomicReference<Fuzz> current = new AtomicReference<>();
        AtomicBoolean wanted = new AtomicBoolean(true);
        FutureTask<Set<String>> ways = new FutureTask<>(() -> numbers.takeWhile(number -> wanted.get())
                .mapToObj(number -> check(number, property, current, true))
                .collect(Collectors.toCollection(TreeSet::new)));
        Thread thread = new Thread(ways, "fuzz");
        thread.setDaemon(true);
        thread.start();
        try {
            while (true) {
                try {
                    return ways.get(100, TimeUnit.MILLISECONDS);
                } catch (TimeoutException stillRunning) {
                    failIfStuck(current, thread, longestCase);
                }
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof AssertionError failure ? failure : new AssertionError(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("The cases were interrupted", e);
        } finally {
            wanted.set(false);
        }
    }

    private static void failIfStuck(AtomicReference<Fuzz> current, Thread thread, Duration longestCase) {
        Fuzz fuzz = current.get();
        if (fuzz != null && System.nanoTime() - fuzz.startedAt > longestCase.toNanos()) {
            AssertionError stuck = new AssertionError(fuzz.describe() + " does not end");
            stuck.setStackTrace(thread.getStackTrace());
            throw stuck;
        }
    }

    private static String check(long number, Property property, AtomicReference<Fuzz> current, boolean firstTry) {
        Fuzz fuzz = new Fuzz(number);
        current.set(fuzz);
        long bytes = THREADS.getCurrentThreadAllocatedBytes();
        long cpu = THREADS.getCurrentThreadCpuTime();
        String way;
        try {
            way = property.check(fuzz);
        } catch (Throwable thrown) {
            throw new AssertionError(fuzz.describe() + " failed: " + thrown, thrown);
        }
        bytes = THREADS.getCurrentThreadAllocatedBytes() - bytes;
        cpu = THREADS.getCurrentThreadCpuTime() - cpu;
        if (bytes <= MOST_BYTES && cpu <= MOST_CPU_NANOS) {
            return way;
        }
        if (firstTry) {
            // It may have paid for loading classes.
            return check(number, property, current, false);
        }
        throw new AssertionError(fuzz.describe() + " took " + bytes + " bytes and " + cpu + " ns of CPU");
    }

    /** A number from 0 up to, but not including, the bound. */
    public int below(int bound) {
        return random.nextInt(bound);
    }

    /** True one time in so many. */
    public boolean oneIn(int times) {
        return below(times) == 0;
    }

    /** One of the choices. */
    @SafeVarargs
    public final <T> T oneOf(T... choices) {
        return choices[below(choices.length)];
    }

    /** A number of up to so many bits, often next to a power of two. */
    public long number(int bits) {
        long mask = -1L >>> (Long.SIZE - bits);
        return mask & (oneIn(2) ? (1L << below(bits)) + below(3) - 2 : random.nextLong() >>> below(Long.SIZE));
    }

    /** Up to so many items. */
    public <T> List<T> list(int most, Supplier<T> item) {
        return Stream.generate(item).limit(below(most + 1)).toList();
    }

    /** The items in any order. */
    public <T> List<T> shuffled(List<T> items) {
        List<T> shuffled = new ArrayList<>(items);
        for (int i = 1; i < shuffled.size(); i++) {
            Collections.swap(shuffled, i, below(i + 1));
        }
        return shuffled;
    }

    /** Up to so many bytes. */
    public byte[] bytes(int most) {
        byte[] bytes = new byte[below(most + 1)];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Up to so many characters of the alphabet. */
    public String text(String alphabet, int most) {
        int[] letters = alphabet.codePoints().toArray();
        return String.join("", list(most, () -> Character.toString(letters[below(letters.length)])));
    }

    /** The bytes after a few edits. */
    public byte[] mutate(byte[] bytes) {
        byte[] mutant = mutate(new String(bytes, ISO_8859_1), BINARY).getBytes(ISO_8859_1);
        lastInput = new String(mutant, ISO_8859_1);
        return mutant;
    }

    /** The text after a few edits, many of which put in or take out one of these tokens of its grammar. */
    public String mutate(String text, String... tokens) {
        StringBuilder mutant = new StringBuilder(text);
        do {
            edit(mutant, tokens);
        } while (oneIn(2));
        lastInput = mutant.toString();
        return lastInput;
    }

    private void edit(StringBuilder text, String[] tokens) {
        String token = oneOf(tokens);
        int from = below(text.length() + 1);
        String landmark = oneOf(tokens);
        int found = text.indexOf(landmark, from);
        boolean atLandmark = found >= 0 && oneIn(2);
        from = atLandmark ? found : from;
        int to = Math.min(text.length(), from + (atLandmark ? landmark.length() : 1 + below(oneOf(1, 8))));
        String piece = text.substring(from, to);
        switch (below(12)) {
            case 0, 1 -> text.insert(from, token);
            case 2, 3 -> text.replace(from, to, token);
            case 4 -> text.replace(from, Math.min(text.length(), from + token.length()), token);
            case 5, 6 -> text.delete(from, to);
            case 7 -> text.replace(from, to, text(ODD, 1));
            case 8 -> text.replace(from, to, piece.isEmpty() ? "" : flip(piece));
            case 9 -> text.insert(below(text.length() + 1), piece);
            case 10 -> text.setLength(oneIn(3) ? from : text.length());
            default -> text.insert(from, oneOf(token, piece).repeat(oneIn(20) ? repeats(token, piece) : 2));
        }
    }

    /** Enough to show recursion, and time that grows faster than the input. */
    private int repeats(String token, String piece) {
        return below(LONGEST_REPEAT / Math.max(token.length(), piece.length()));
    }

    private String flip(String piece) {
        char[] chars = piece.toCharArray();
        chars[0] = (char) (chars[0] ^ 1 << below(Byte.SIZE));
        return new String(chars);
    }

    private String describe() {
        String shown = lastInput
                .chars()
                .limit(LONGEST_SHOWN)
                .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : "\\u%04x".formatted(c))
                .collect(Collectors.joining());
        return "-Dsemel.case=" + caseNumber + (lastInput.isEmpty() ? "" : ", with the input <" + shown + ">,");
    }
}

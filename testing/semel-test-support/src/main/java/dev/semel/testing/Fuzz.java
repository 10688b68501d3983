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
 * One seeded case of a fuzz test: it generates input, and damages it. A failure names its case, which
 * {@code -Dsemel.case=N} runs alone. {@code -Dsemel.fuzz=N} runs N times as many cases.
 *
 * <p>A case also fails if it allocates or computes far more than its small input could justify, or never ends.
 */
public final class Fuzz {
    private static final long MAX_ALLOCATED_BYTES = 64 << 20;
    private static final long MAX_CPU_NANOS = 3_000_000_000L;
    private static final Duration CASE_TIMEOUT = Duration.ofMinutes(2);
    private static final int MAX_REPEAT = 6_000;
    private static final int MAX_SHOWN_CHARS = 600;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Characters that often break parsers: controls, spaces and digits outside ASCII, and half a surrogate pair. */
    private static final String UNUSUAL_CHARS =
            "\0\t\n\r \033\177\u0085\u00a0\u00e9\u00ff\u0130\u0661\u2028\ud800\ufeff\ufffd";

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
        /** Throws unless it holds for this case. Returns a word for the outcome, such as "refused". */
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

    /** Checks a property, and that its cases had every expected outcome and no other. */
    public static void run(int usualCases, Set<String> expectedOutcomes, Property property) {
        Long only = Long.getLong("semel.case");
        if (only != null) {
            checkAll(LongStream.of(only), property, CASE_TIMEOUT);
            return;
        }
        Set<String> outcomes =
                checkAll(LongStream.range(0, usualCases * Long.getLong("semel.fuzz", 1)), property, CASE_TIMEOUT);
        if (!outcomes.equals(expectedOutcomes)) {
            throw new AssertionError("The cases went as " + outcomes + ", not as " + new TreeSet<>(expectedOutcomes));
        }
    }

    /** Checks a property whose cases all have the same outcome. */
    public static void run(int usualCases, Check check) {
        run(usualCases, Set.of(""), fuzz -> {
            check.accept(fuzz);
            return "";
        });
    }

    /** A property that returns no outcome. */
    @FunctionalInterface
    public interface Check {
        /** Throws unless it holds for this case. */
        void accept(Fuzz fuzz) throws Exception;
    }

    /** Checks the cases on another thread, so that this one can name a case that never ends. Returns the outcomes. */
    static Set<String> checkAll(LongStream numbers, Property property, Duration caseTimeout) {
        AtomicReference<Fuzz> current = new AtomicReference<>();
        AtomicBoolean wanted = new AtomicBoolean(true);
        FutureTask<Set<String>> outcomes = new FutureTask<>(() -> numbers.takeWhile(number -> wanted.get())
                .mapToObj(number -> check(number, property, current, true))
                .collect(Collectors.toCollection(TreeSet::new)));
        Thread thread = new Thread(outcomes, "fuzz");
        thread.setDaemon(true);
        thread.start();
        try {
            while (true) {
                try {
                    return outcomes.get(100, TimeUnit.MILLISECONDS);
                } catch (TimeoutException stillRunning) {
                    failIfStuck(current, thread, caseTimeout);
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

    private static void failIfStuck(AtomicReference<Fuzz> current, Thread thread, Duration caseTimeout) {
        Fuzz fuzz = current.get();
        if (fuzz != null && System.nanoTime() - fuzz.startedAt > caseTimeout.toNanos()) {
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
        if (bytes <= MAX_ALLOCATED_BYTES && cpu <= MAX_CPU_NANOS) {
            return way;
        }
        if (firstTry) {
            // Loading classes may have caused the cost.
            return check(number, property, current, false);
        }
        throw new AssertionError(fuzz.describe() + " took " + bytes + " bytes and " + cpu + " ns of CPU");
    }

    /** Returns a number from 0 up to, but not including, the bound. */
    public int below(int bound) {
        return random.nextInt(bound);
    }

    /** Returns true with a probability of 1 in {@code times}. */
    public boolean oneIn(int times) {
        return below(times) == 0;
    }

    /** Returns one of the choices. */
    @SafeVarargs
    public final <T> T oneOf(T... choices) {
        return choices[below(choices.length)];
    }

    /** Returns a number of up to {@code bits} bits, often next to a power of two. */
    public long number(int bits) {
        long mask = -1L >>> (Long.SIZE - bits);
        return mask & (oneIn(2) ? (1L << below(bits)) + below(3) - 2 : random.nextLong() >>> below(Long.SIZE));
    }

    /** Returns up to {@code max} items. */
    public <T> List<T> list(int max, Supplier<T> item) {
        return Stream.generate(item).limit(below(max + 1)).toList();
    }

    /** Returns the items in a random order. */
    public <T> List<T> shuffled(List<T> items) {
        List<T> shuffled = new ArrayList<>(items);
        for (int i = 1; i < shuffled.size(); i++) {
            Collections.swap(shuffled, i, below(i + 1));
        }
        return shuffled;
    }

    /** Returns up to {@code max} bytes. */
    public byte[] bytes(int max) {
        byte[] bytes = new byte[below(max + 1)];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Returns up to {@code max} characters of the alphabet. */
    public String text(String alphabet, int max) {
        int[] letters = alphabet.codePoints().toArray();
        return String.join("", list(max, () -> Character.toString(letters[below(letters.length)])));
    }

    /** Returns the bytes after a few random edits. */
    public byte[] mutate(byte[] bytes) {
        byte[] mutant = mutate(new String(bytes, ISO_8859_1), BINARY).getBytes(ISO_8859_1);
        lastInput = new String(mutant, ISO_8859_1);
        return mutant;
    }

    /** Returns the text after a few random edits, many of which add or remove one of these tokens. */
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
            case 7 -> text.replace(from, to, text(UNUSUAL_CHARS, 1));
            case 8 -> text.replace(from, to, piece.isEmpty() ? "" : flip(piece));
            case 9 -> text.insert(below(text.length() + 1), piece);
            case 10 -> text.setLength(oneIn(3) ? from : text.length());
            default -> text.insert(from, oneOf(token, piece).repeat(oneIn(20) ? repeats(token, piece) : 2));
        }
    }

    /** Returns enough repeats to reveal recursion, or time that grows faster than the input. */
    private int repeats(String token, String piece) {
        return below(MAX_REPEAT / Math.max(token.length(), piece.length()));
    }

    private String flip(String piece) {
        char[] chars = piece.toCharArray();
        chars[0] = (char) (chars[0] ^ 1 << below(Byte.SIZE));
        return new String(chars);
    }

    private String describe() {
        String shown = lastInput
                .chars()
                .limit(MAX_SHOWN_CHARS)
                .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : "\\u%04x".formatted(c))
                .collect(Collectors.joining());
        return "-Dsemel.case=" + caseNumber + (lastInput.isEmpty() ? "" : ", with the input <" + shown + ">,");
    }
}

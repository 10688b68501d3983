package dev.semel.bench.large;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An order of any size, as an argument, a result or a request's body. */
public record Basket(String customer, List<Line> lines) {
    /** This many lines take about 1 MiB as JSON. */
    public static final int LARGE = 10_000;

    private static final List<String> WORDS =
            List.of("gift", "wrap", "fragile", "leave", "door", "blue", "large", "spare", "caf\u00e9", "\u7d27\u6025");

    public record Line(String sku, int quantity, BigDecimal price, boolean taxed, String note) {}

    /** Returns the same lines on every run. */
    public static Basket of(int lines) {
        Random random = new Random(lines);
        return new Basket(
                "ann", Stream.generate(() -> line(random)).limit(lines).toList());
    }

    private static Line line(Random random) {
        return new Line(
                Long.toString(random.nextLong() >>> 1, Character.MAX_RADIX),
                1 + random.nextInt(20),
                BigDecimal.valueOf(random.nextInt(100_000), 2),
                random.nextBoolean(),
                words(random, random.nextInt(10)));
    }

    /** Returns text with spaces, some of it outside ASCII. */
    public static String words(Random random, int count) {
        return random.ints(count, 0, WORDS.size()).mapToObj(WORDS::get).collect(Collectors.joining(" "));
    }
}

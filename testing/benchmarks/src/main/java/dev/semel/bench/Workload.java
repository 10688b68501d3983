package dev.semel.bench;

import dev.semel.bench.Benchmark.Option;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** The keys, results and stored records that every contender gets. */
public final class Workload {

    /** How many records each contender has stored before it is measured. */
    public static final Option STORED = new Option("stored", 200_000, 0, 100_000_000);

    /** 200 bytes in ASCII. */
    public static final String RESULT = "0123456789abcdefghij".repeat(10);

    private Workload() {}

    /** Shaped like a UUID, from a source that costs the contenders almost nothing. */
    public static String randomKey() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }
}

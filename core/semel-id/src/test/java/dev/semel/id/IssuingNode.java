package dev.semel.id;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A process that issues IDs flat out until it is killed. It writes them to mapped files, which a kill cannot lose. */
final class IssuingNode {

    static final int MAX_IDS = 3_000_000;
    static final String KILL_ME = "far enough";

    private static final SnowflakeLayout FOUR_SLOTS =
            SnowflakeLayout.of(SnowflakeLayout.classic().epoch(), 41, 0, 2, 12);

    private IssuingNode() {}

    /**
     * Takes the store's file, the files for Snowflake IDs and for sequence numbers, the count at which to ask for the
     * kill, and the clock: a skew such as {@code PT-1.5S}, or an instant at which it is stuck.
     */
    public static void main(String[] arguments) throws IOException {
        Store store = JdbcStore.sqlite(Path.of(arguments[0]));
        LongBuffer ids = map(Path.of(arguments[1]));
        LongBuffer numbers = map(Path.of(arguments[2]));
        int killAt = Integer.parseInt(arguments[3]);
        Snowflake snowflake = Snowflake.builder(store)
                .layout(FOUR_SLOTS)
                .clock(clock(arguments[4]))
                .clockTolerance(Duration.ofMinutes(5))
                .lease(Duration.ofMillis(700))
                .maxWait(Duration.ofMinutes(2))
                .build();
        Sequence sequence =
                Sequence.builder(store, "orders").maxWait(Duration.ofMinutes(2)).build();

        for (int count = 1; count <= MAX_IDS; count++) {
            ids.put(snowflake.next());
            if (count % 8 == 0) {
                numbers.put(sequence.next());
            }
            if (count == killAt) {
                System.out.println(KILL_ME);
            }
        }
        System.in.readAllBytes();
    }

    /** Every ID in a file: they are positive, and the rest of the file is zeros. */
    static long[] read(Path file) throws IOException {
        LongBuffer mapped = map(file);
        int count = 0;
        while (count < MAX_IDS && mapped.get(count) != 0) {
            count++;
        }
        long[] ids = new long[count];
        mapped.get(ids);
        return ids;
    }

    private static InstantSource clock(String description) {
        return description.startsWith("P")
                ? Clock.offset(Clock.systemUTC(), Duration.parse(description))
                : InstantSource.fixed(Instant.parse(description));
    }

    private static LongBuffer map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, (long) MAX_IDS * Long.BYTES)
                    .asLongBuffer();
        }
    }
}

package dev.semel.id;

import static dev.semel.id.Ids.duplicatesIn;
import static dev.semel.id.Ids.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real processes on four slots, so that every restart takes over the slot of a process that was killed. */
class KilledNodesTest {

    private static final int KILLED_BY_SIGNAL_9 = 137;

    private final String stuckClock = Instant.now().toString();
    private final List<long[]> snowflakeIds = new CopyOnWriteArrayList<>();
    private final List<long[]> sequenceNumbers = new CopyOnWriteArrayList<>();

    @TempDir
    private Path directory;

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void fourProcessesKilledAtRandomWithSkewedClocksIssueTwentyMillionIdsWithoutADuplicate() throws Exception {
        inParallel(4, node -> {
            Random random = new Random(node);
            while (issued() < 20_000_000) {
                String skew = Duration.ofMillis(random.nextInt(-3000, 3000)).toString();
                liveAndDie("shared.db", random.nextInt(3) == 0 ? stuckClock : skew, random.nextInt(8, 1_800_000));
            }
            return node;
        });

        System.out.printf("%,d IDs from %d processes%n", issued(), snowflakeIds.size());
        snowflakeIds.forEach(Ids::assertRising);
        sequenceNumbers.forEach(Ids::assertRising);
        assertThat(duplicatesIn(snowflakeIds)).isZero();
        assertThat(duplicatesIn(sequenceNumbers)).isZero();
    }

    @Test
    void theSameCheckFindsDuplicatesWhenTheProcessesDoNotShareAStore() throws Exception {
        inParallel(2, node -> {
            liveAndDie(node + ".db", stuckClock, 10_000);
            return node;
        });

        assertThat(duplicatesIn(snowflakeIds)).isPositive();
        assertThat(duplicatesIn(sequenceNumbers)).isPositive();
    }

    private void liveAndDie(String store, String clock, int killAt) {
        try {
            Path ids = Files.createTempFile(directory, "ids", "");
            Path numbers = Files.createTempFile(directory, "numbers", "");
            // A killed process leaves SQLite's unpacked library behind.
            try (Child node = ChildJvm.of(IssuingNode.class)
                    .options("-Dorg.sqlite.tmpdir=" + Files.createTempDirectory(directory, "library"))
                    .start("" + directory.resolve(store), "" + ids, "" + numbers, "" + killAt, clock)) {
                node.awaitLine(IssuingNode.KILL_ME);
                node.kill();
                assertThat(node.awaitExit()).as("%s", node.lines()).isEqualTo(KILLED_BY_SIGNAL_9);
            }
            long[] recorded = IssuingNode.read(ids);
            assertThat(recorded.length).isGreaterThanOrEqualTo(killAt);
            snowflakeIds.add(recorded);
            sequenceNumbers.add(IssuingNode.read(numbers));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long issued() {
        return snowflakeIds.stream().mapToLong(ids -> ids.length).sum();
    }
}

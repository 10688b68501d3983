package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random calls on two nodes, each checked against a map that holds the last write of every live record. */
public abstract class ModelRules extends RecordGroup {
    private final Map<RecordId, Write> model = new HashMap<>();

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void theStoreAgreesWithAMap(long seed) {
        Random random = new Random(seed);
        for (int step = 0; step < 300; step++) {
            // The ids in play drift, because a record that is completed for long takes no further part.
            step(random, random.nextBoolean() ? store() : otherNode(), id("k" + (step / 30 + random.nextInt(3))));
        }

        assertThat(list(store()::listUnfinished, 1000))
                .extracting(StoredRecord::id)
                .containsExactlyInAnyOrderElementsOf(idsWhere(false));
        assertThat(list(store()::listCompleted, 1000))
                .extracting(StoredRecord::id)
                .containsExactlyInAnyOrderElementsOf(idsWhere(true));
    }

    private void step(Random random, Store node, RecordId id) {
        Write last = model.get(id);
        long stamp = last == null || random.nextInt(4) == 0 ? random.nextLong() : last.stamp();
        boolean matches = last != null && !last.completed() && last.stamp() == stamp;
        switch (random.nextInt(8)) {
            case 0, 1, 2 -> {
                Write claim = unfinished(id, random.nextBoolean() ? LONG : BRIEF);
                assertAgrees(get(node.claim(claim)), model.putIfAbsent(id, claim));
            }
            case 3, 4, 5 -> {
                Write next = replacement(random, id);
                assertThat(get(node.replace(stamp, next))).isEqualTo(matches);
                if (matches) {
                    model.put(id, next);
                    model.values().removeIf(write -> write.completed() && Duration.ZERO.equals(write.term()));
                }
            }
            case 6 -> {
                assertThat(get(node.remove(id, stamp))).isEqualTo(matches);
                if (matches) {
                    model.remove(id);
                }
            }
            default -> assertThat(get(node.purge(2))).isBetween(0, 2);
        }
        assertAgrees(get(node.read(id)), model.get(id));
    }

    private static Write replacement(Random random, RecordId id) {
        return switch (random.nextInt(6)) {
            case 0 -> completed(id, LONG);
            case 1, 2 -> completed(id, Duration.ZERO);
            case 3 -> unfinished(id, null);
            case 4 -> unfinished(id, BRIEF);
            default -> unfinished(id, LONG);
        };
    }

    private Iterable<RecordId> idsWhere(boolean completed) {
        return model.values().stream()
                .filter(write -> write.completed() == completed)
                .map(Write::id)
                .toList();
    }

    private static void assertAgrees(Optional<StoredRecord> found, @Nullable Write expected) {
        if (expected == null) {
            assertThat(found).isEmpty();
        } else {
            assertHolds(found, expected);
        }
    }
}

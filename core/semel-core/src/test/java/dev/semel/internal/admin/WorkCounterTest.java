package dev.semel.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.Semel;
import dev.semel.WorkSurvey;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.Phase;
import dev.semel.internal.record.Progress;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.record.StateMachine;
import dev.semel.store.MemoryStore;
import dev.semel.store.RecordId;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkCounterTest {
    private enum Kind {
        RUNNING,
        NODE_DIED,
        IN_DOUBT,
        PARKED_IN_DOUBT,
        DUE,
        PAUSING,
        PARKED
    }

    private record Work(Kind kind, boolean undoing, String namespace) {}

    private final AtomicLong now = new AtomicLong(1_000_000);
    private final MemoryStore store =
            MemoryStore.builder().clock(() -> Instant.ofEpochMilli(now.get())).build();
    private final Semel semel =
            Semel.builder(store).sweepInterval(Duration.ofDays(1)).build();
    private final List<Work> stored = new ArrayList<>();

    @AfterEach
    void close() {
        semel.close();
        store.close();
    }

    private void add(int count, Kind kind) {
        for (int i = 0; i < count; i++) {
            add(new Work(kind, false, "default"));
        }
    }

    private void add(Work work) {
        byte[] none = {};
        Duration hour = Duration.ofHours(1);
        RecordData.Request request = new RecordData.Request(
                work.namespace(), "checkout", none, none, "", hour, RecordKind.DURABLE, 1, "", hour, hour, none);
        RecordData claimed = StateMachine.claim(request, 1, hour).data();
        boolean inDoubt = work.kind() == Kind.IN_DOUBT || work.kind() == Kind.PARKED_IN_DOUBT;
        Progress progress = new Progress(
                inDoubt ? Phase.WORKING : Phase.BETWEEN_STEPS,
                1,
                inDoubt ? "charge" : "",
                0,
                "",
                0,
                new Progress.Durable(1, work.kind() == Kind.PARKED_IN_DOUBT, work.undoing(), ""));
        RecordData data = new RecordData(request, progress, claimed.resolverTurn(), none);
        Change.Put put = (Change.Put)
                switch (work.kind()) {
                    case RUNNING -> new Change.Put(data, hour);
                    case NODE_DIED, IN_DOUBT, PARKED_IN_DOUBT -> new Change.Put(data, Duration.ZERO);
                    case DUE ->
                        DurableStates.retryAfter("failed", Duration.ZERO).apply(data);
                    case PAUSING -> DurableStates.retryAfter("failed", hour).apply(data);
                    case PARKED -> DurableStates.park("failed").apply(data);
                };
        RecordId id = RecordId.of(ByteBuffer.allocate(17).putInt(stored.size()).array());
        store.claim(put.toWrite(id)).toCompletableFuture().join();
        stored.add(work);
    }

    @Test
    void aBacklogAndParkedWorkHideNeitherDoubtsNorEachOther() {
        add(1, Kind.DUE);
        now.addAndGet(7_000);
        add(30_000, Kind.DUE);
        add(12_000, Kind.PARKED);
        add(1, Kind.PARKED_IN_DOUBT);
        add(1, Kind.IN_DOUBT);

        WorkSurvey survey = semel.records().surveyWork(10_000);

        assertThat(survey.due().count()).isBetween(10_000, 11_000);
        assertThat(survey.due().isComplete()).isFalse();
        assertThat(survey.due().oldestAge()).contains(Duration.ofSeconds(7));
        assertThat(survey.parked()).hasToString("at least 10001");
        assertThat(survey.undoing()).hasToString("unknown");
        assertThat(survey.undoing().oldestAge()).isEmpty();
        assertThat(semel.records().survey().inDoubt()).hasSize(2);
        assertThat(semel.records().survey().isComplete()).isTrue();
    }

    @Test
    void runningAndPausingWorkLeaveTheOtherCountsExact() {
        add(2, Kind.NODE_DIED);
        add(50, Kind.RUNNING);
        now.addAndGet(3_000);
        add(3, Kind.DUE);
        add(50, Kind.PAUSING);
        add(4, Kind.PARKED);

        WorkSurvey survey = semel.records().surveyWork(10);

        assertThat(survey.due()).hasToString("5");
        assertThat(survey.due().oldestAge()).contains(Duration.ofSeconds(3));
        assertThat(survey.parked()).hasToString("4");
        assertThatIllegalArgumentException().isThrownBy(() -> semel.records().surveyWork(0));
    }

    @Test
    void aCountIsNeverTooHighAndIsExactWheneverItSaysSo() {
        long seed = Long.getLong("seed", 16);
        Random random = new Random(seed);
        for (int round = 0; round < 150; round++) {
            Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
            add(new Work(kind, random.nextInt(4) == 0, random.nextBoolean() ? "default" : "other"));
            now.addAndGet(random.nextInt(3));
            for (int limit : new int[] {1 + random.nextInt(8), 1 + random.nextInt(80), 1_000}) {
                WorkSurvey survey = semel.records().surveyWork(limit);
                String where = "seed " + seed + ", round " + round + ", limit " + limit;
                check(where, limit, survey.due(), work -> work.kind() == Kind.DUE || work.kind() == Kind.NODE_DIED);
                check(
                        where,
                        limit,
                        survey.parked(),
                        work -> work.kind() == Kind.PARKED || work.kind() == Kind.PARKED_IN_DOUBT);
                check(where, limit, survey.undoing(), Work::undoing);
            }
        }
    }

    private void check(String where, int limit, WorkSurvey.Group group, Predicate<Work> belongs) {
        int truth = (int) stored.stream()
                .filter(belongs.and(work -> work.namespace().equals("default")))
                .count();
        assertThat(group.count()).as(where).isBetween(group.isComplete() ? truth : 0, truth);
        assertThat(group.isComplete() || limit <= stored.size()).as(where).isTrue();
    }
}

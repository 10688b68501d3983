package dev.semel.testkit.internal.contract;

import static dev.semel.store.HistoryEntry.NOW;
import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.Edit;
import dev.semel.store.HistoryEntry;
import dev.semel.store.HistoryStore;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The history of records. */
public abstract class HistoryRules extends RecordGroup {

    @Test
    void anEntryOfAnEditHasTheStoresTimeAndOutlivesItsRecord() {
        Write claim = claim(newId(), LONG);
        HistoryEntry entry =
                new HistoryEntry(randomId(), claim.id(), NOW, LONG, randomBytes(HistoryEntry.MAX_BODY_BYTES));
        long before = storeTime();

        assertThat(history().isAvailable()).isTrue();
        assertThat(get(otherNode().edit(Edit.remove(claim.id(), claim.stamp()).withHistory(entry))))
                .isTrue();

        assertThat(get(store().read(claim.id()))).isEmpty();
        assertThat(entriesOf(claim.id())).singleElement().satisfies(kept -> {
            assertThat(kept.id()).isEqualTo(entry.id());
            assertThat(kept.recordId()).isEqualTo(claim.id());
            assertThat(kept.time()).isBetween(before, storeTime());
            assertThat(kept.retention()).isEqualTo(LONG);
            assertThat(kept.body()).isEqualTo(entry.body());
        });
    }

    @Test
    void anEditThatChangesNothingAddsNoEntry() {
        Write claim = claim(newId(), LONG);
        Write expired = complete(newId(), Duration.ZERO);

        for (Edit edit : List.of(
                Edit.remove(claim.id(), ~claim.stamp()),
                Edit.remove(expired.id(), expired.stamp()),
                Edit.remove(newId(), 1))) {
            assertThat(get(store().edit(edit.withHistory(entry(edit.id(), NOW, LONG)))))
                    .isFalse();
            assertThat(entriesOf(edit.id())).isEmpty();
        }
    }

    @Test
    void aCommandSentTwiceLeavesOneEntryWithItsFirstTime() {
        Write claim = claim(newId(), LONG);
        HistoryEntry entry = entry(claim.id(), NOW, LONG);
        Edit removal = Edit.remove(claim.id(), claim.stamp()).withHistory(entry);
        assertThat(get(store().edit(removal))).isTrue();
        long time = entriesOf(claim.id()).get(0).time();
        awaitBriefTerms();

        assertThat(get(store().edit(removal))).isFalse();
        get(history().add(entry));
        // A late copy of the claim brings the stamp back.
        assertThat(get(store().claim(claim))).isEmpty();
        assertThat(get(store().edit(removal))).isTrue();

        assertThat(entriesOf(claim.id())).extracting(HistoryEntry::time).containsExactly(time);
    }

    @Test
    void racingCopiesOfAnEntryLeaveOne() {
        HistoryEntry entry = entry(newId(), NOW, LONG);

        race(8, (node, i) -> node.history().add(entry).thenApply(done -> true));

        assertThat(entriesOf(entry.recordId())).hasSize(1);
    }

    @Test
    void entriesKeepAGivenTimeAndComeNewestFirstAcrossPages() {
        List<RecordId> records = Stream.generate(this::newId).limit(4).toList();
        long now = storeTime();
        List<HistoryEntry> entries = IntStream.range(0, 40)
                .mapToObj(i -> entry(records.get(i % 4), now - i % 3, LONG))
                .toList();
        entries.forEach(entry -> get(history().add(entry)));
        List<HistoryEntry> sorted = entries.stream()
                .sorted(Comparator.comparingLong(HistoryEntry::time)
                        .thenComparingLong(HistoryEntry::id)
                        .reversed())
                .toList();

        assertThat(entriesOf(null))
                .filteredOn(entry -> records.contains(entry.recordId()))
                .usingRecursiveComparison()
                .isEqualTo(sorted);
        assertThat(entriesOf(records.get(1)))
                .usingRecursiveComparison()
                .isEqualTo(sorted.stream()
                        .filter(entry -> entry.recordId().equals(records.get(1)))
                        .toList());
    }

    @Test
    void recordsWhoseIdsLookAlikeHaveSeparateHistories() {
        List<HistoryEntry> entries = lookalikes().stream()
                .map(key -> new HistoryEntry(randomId(), id(key), NOW, LONG, new byte[0]))
                .toList();
        entries.forEach(entry -> get(history().add(entry)));

        entries.forEach(entry -> assertThat(entriesOf(entry.recordId()))
                .extracting(HistoryEntry::id)
                .containsExactly(entry.id()));
    }

    @Test
    void expiredEntriesAreNotListedAndAPurgeDeletesOnlyThem() {
        RecordId id = newId();
        HistoryEntry live = entry(id, storeTime() - 1, LONG);
        get(history().add(live));
        Stream.generate(() -> entry(id, NOW, BRIEF))
                .limit(9)
                .forEach(entry -> get(history().add(entry)));
        awaitBriefTerms();
        assertThat(entriesOf(id)).extracting(HistoryEntry::id).containsExactly(live.id());

        assertThat(get(history().purge(0))).isZero();
        assertThat(get(history().purge(3))).isIn(0, 3);
        eventually(() -> get(history().purge(1000)) == 0);

        assertThat(entriesOf(id)).extracting(HistoryEntry::id).containsExactly(live.id());
    }

    @Test
    void aBadCursorOrLimitFailsTheStage() {
        assertThat(List.of(
                        history().list(null, "not-a-cursor", 10),
                        history().list(newId(), null, 0),
                        history().list(null, null, 1001)))
                .allSatisfy(page -> assertThat(failureOf(page).kind()).isEqualTo(NOT_APPLIED));
    }

    private List<HistoryEntry> entriesOf(@Nullable RecordId id) {
        return allPages((cursor, limit) -> history().list(id, cursor, limit), 7);
    }

    private HistoryStore history() {
        return store().history();
    }

    private static HistoryEntry entry(RecordId id, long time, Duration retention) {
        return new HistoryEntry(randomId(), id, time, retention, randomBytes(30));
    }

    private static long randomId() {
        return ThreadLocalRandom.current().nextLong();
    }
}

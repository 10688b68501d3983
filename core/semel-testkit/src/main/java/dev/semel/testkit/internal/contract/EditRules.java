package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.Edit;
import dev.semel.store.HistoryEntry;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Edits, which also reach completed records. */
public abstract class EditRules extends RecordGroup {

    @Test
    void anEditWithoutATermKeepsTheTimesOfACompletedRecord() {
        Write last = complete(newId(), LONG);
        StoredRecord before = read(last.id());
        awaitBriefTerms();
        Write newHeader = headerOnly(last.id(), true, null, 50);

        assertThat(get(store().edit(Edit.overwrite(last.stamp(), newHeader)))).isTrue();
        assertHolds(get(otherNode().read(last.id())), withPayload(newHeader, last.requirePayload()));

        for (int payloadBytes : new int[] {1 << 20, 0}) {
            Write next = withPayload(headerOnly(last.id(), true, null, 9), randomBytes(payloadBytes));
            assertThat(get(store().edit(Edit.overwrite(read(last.id()).stamp(), next))))
                    .isTrue();
            assertHolds(get(otherNode().read(last.id())), next);
        }
        assertThat(read(last.id()).createdAt()).isEqualTo(before.createdAt());
        assertThat(read(last.id()).deadline()).isEqualTo(before.deadline());
    }

    @Test
    void anEditMovesARecordBetweenTheListings() {
        Write claim = claim(newId(), LONG);
        Write completion = completed(claim.id(), LONG);

        assertThat(get(store().edit(Edit.overwrite(claim.stamp(), completion)))).isTrue();
        assertThat(list(store()::listUnfinished, 1000)).isEmpty();
        assertThat(list(store()::listCompleted, 1000)).hasSize(1);

        Write reopened = headerOnly(claim.id(), false, BRIEF, 50);
        assertThat(get(store().edit(Edit.overwrite(completion.stamp(), reopened))))
                .isTrue();
        awaitBriefTerms();
        assertThat(list(store()::listUnfinished, 1000))
                .singleElement()
                .satisfies(listed -> assertDescribes(listed, reopened));
        assertThat(list(store()::listCompleted, 1000)).isEmpty();
    }

    @Test
    void anEditRemovesARecordInEitherState() {
        for (Write last : List.of(claim(newId(), LONG), complete(newId(), LONG))) {
            assertThat(get(store().edit(Edit.remove(last.id(), last.stamp())))).isTrue();

            assertThat(get(otherNode().read(last.id()))).isEmpty();
            assertThat(get(store().edit(Edit.remove(last.id(), last.stamp())))).isFalse();
        }
    }

    @Test
    void anEditNeedsTheCurrentStamp() {
        for (Write last : List.of(claim(newId(), LONG), complete(newId(), LONG))) {
            assertThat(get(store().edit(Edit.overwrite(last.stamp() ^ 1, completed(last.id(), LONG)))))
                    .isFalse();
            assertThat(get(store().edit(Edit.remove(last.id(), last.stamp() ^ 1))))
                    .isFalse();

            assertStored(last);
        }
    }

    @Test
    void anEditDoesNotReviveAnExpiredRecord() {
        Write expired = complete(newId(), BRIEF);
        awaitBriefTerms();

        assertThat(get(store().edit(Edit.overwrite(expired.stamp(), completed(expired.id(), LONG)))))
                .isFalse();
        assertThat(get(store().edit(Edit.remove(expired.id(), expired.stamp()))))
                .isFalse();

        assertThat(get(store().read(expired.id()))).isEmpty();
    }

    @Test
    void oneOfManyRacingEditsAndReplacementsWinsAndOnlyTheWinnerIsInTheHistory() {
        for (int round = 0; round < 5; round++) {
            Write claim = claim(newId(), LONG);
            RecordId id = claim.id();
            List<Write> writes =
                    Stream.generate(() -> completed(id, LONG)).limit(12).toList();

            List<Boolean> won = race(12, (node, i) -> {
                Write write = writes.get(i);
                HistoryEntry entry = new HistoryEntry(write.stamp(), id, HistoryEntry.NOW, LONG, write.header());
                return i == 0
                        ? node.replace(claim.stamp(), write)
                        : node.edit(Edit.overwrite(claim.stamp(), write).withHistory(entry));
            });

            assertThat(won).containsOnlyOnce(true);
            Write winner = writes.get(won.indexOf(true));
            assertHolds(get(store().read(id)), winner);
            assertThat(get(store().history().list(id, null, 100)).items())
                    .extracting(HistoryEntry::id)
                    .isEqualTo(won.get(0) ? List.of() : List.of(winner.stamp()));
        }
    }
}

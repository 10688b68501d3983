package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Listing and paging. */
public abstract class ListingRules extends RecordGroup {

    @Test
    void eachListingHasItsOwnRecordsWithHeadersAndTimesButNoPayloads() {
        Write claim = claim(newId(), LONG);
        Write completion = complete(newId(), LONG);
        Write removed = claim(newId(), LONG);
        assertThat(get(store().remove(removed.id(), removed.stamp()))).isTrue();

        assertListsOnly(list(otherNode()::listUnfinished, 1000), claim);
        assertListsOnly(list(otherNode()::listCompleted, 1000), completion);
    }

    @Test
    void unfinishedRecordsComeEarliestDeadlineFirstAcrossPages() {
        List<RecordId> ids = Stream.generate(this::newId).limit(20).toList();
        IntStream.range(0, 20).map(i -> i * 7 % 20).forEach(i -> claim(ids.get(i), Duration.ofHours(i)));

        assertThat(list(store()::listUnfinished, 3))
                .extracting(StoredRecord::id)
                .isEqualTo(ids);
    }

    @Test
    void aListingStartsAtADeadlineEvenDecadesAhead() {
        List<RecordId> ids = Stream.generate(this::newId).limit(9).toList();
        IntStream.range(0, 9).forEach(i -> claim(ids.get(i), Duration.ofDays(3650L * i)));
        long fifth = get(store().read(ids.get(4))).orElseThrow().deadline();

        assertThat(list((cursor, limit) -> store().listUnfinished(fifth, cursor, limit), 2))
                .extracting(StoredRecord::id)
                .isEqualTo(ids.subList(4, 9));
        assertThat(list((cursor, limit) -> store().listUnfinished(fifth + 1, cursor, limit), 2))
                .extracting(StoredRecord::id)
                .isEqualTo(ids.subList(5, 9));
    }

    @Test
    void aNewTermMovesARecordInTheListingAndNoTermLeavesIt() {
        Write first = claim(newId(), Duration.ofHours(1));
        Write second = claim(newId(), Duration.ofHours(2));

        replace(first, unfinished(first.id(), Duration.ofHours(3)));
        replace(second, unfinished(second.id(), null));

        assertThat(list(store()::listUnfinished, 1000))
                .extracting(StoredRecord::id)
                .containsExactly(second.id(), first.id());
    }

    @Test
    void recordsThatShareADeadlineAreEachListedOnce() {
        List<Write> claims = claimTogether(60);

        List<StoredRecord> listed = list(store()::listUnfinished, 7);

        assertThat(listed).extracting(StoredRecord::id).containsExactlyInAnyOrderElementsOf(idsOf(claims));
        assertThat(listed).extracting(StoredRecord::deadline).isSorted();
    }

    @Test
    void removingListedRecordsMakesLaterPagesSkipNone() {
        List<RecordId> ids = idsOf(claimTogether(30));

        List<StoredRecord> listed = list(
                (cursor, limit) -> {
                    var page = store().listUnfinished(cursor, limit);
                    get(page).items().stream()
                            .filter(record -> ids.contains(record.id()))
                            .forEach(record -> get(store().remove(record.id(), record.stamp())));
                    return page;
                },
                4);

        assertThat(listed).extracting(StoredRecord::id).containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    void pagingReachesEveryCompletedRecord() {
        List<Write> claims = claimTogether(60);
        claims.stream()
                .map(claim -> store().replace(claim.stamp(), completed(claim.id(), LONG)))
                .toList()
                .forEach(replaced -> assertThat(get(replaced)).isTrue());

        assertThat(list(store()::listCompleted, 25))
                .extracting(StoredRecord::id)
                .containsExactlyInAnyOrderElementsOf(idsOf(claims));
    }

    @Test
    void aCursorThatTheStoreDidNotIssueFailsTheStage() {
        assertThat(List.of(store().listUnfinished("not-a-cursor", 10), store().listCompleted("not-a-cursor", 10)))
                .allSatisfy(page -> assertThat(failureOf(page).kind()).isEqualTo(StoreException.Kind.NOT_APPLIED));
    }

    /** Claims in flight together tend to get one deadline. */
    private List<Write> claimTogether(int count) {
        List<Write> claims =
                Stream.generate(() -> unfinished(newId(), LONG)).limit(count).toList();
        claims.stream()
                .map(store()::claim)
                .toList()
                .forEach(found -> assertThat(get(found)).isEmpty());
        return claims;
    }

    private void assertListsOnly(List<StoredRecord> listing, Write write) {
        assertThat(listing).hasSize(1);
        StoredRecord listed = listing.get(0);
        StoredRecord read = read(write.id());
        assertDescribes(listed, write);
        assertThat(listed.payload()).isEmpty();
        assertThat(listed.createdAt()).isEqualTo(read.createdAt());
        assertThat(listed.deadline()).isEqualTo(read.deadline());
        assertThat(listed.readAt()).isBetween(read.createdAt(), read.readAt());
    }

    private static List<RecordId> idsOf(List<Write> writes) {
        return writes.stream().map(Write::id).toList();
    }
}

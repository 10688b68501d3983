package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Times, deadlines, expiry and purging. */
public abstract class ExpiryRules extends RecordGroup {

    @Test
    void aClaimIsTimedInMillisecondsSince1970OnTheStoresClock() {
        long before = storeTime();
        StoredRecord record = read(claim(newId(), LONG).id());
        long after = storeTime();

        assertThat(record.createdAt()).isBetween(before, record.readAt());
        assertThat(record.deadline() - LONG.toMillis()).isBetween(before, record.readAt());
        assertThat(record.readAt()).isLessThanOrEqualTo(after);
        // Wide enough for a skewed server, and too narrow for a time zone's offset.
        assertThat(Duration.ofMillis(after - System.currentTimeMillis()).abs()).isLessThan(Duration.ofMinutes(25));
    }

    @Test
    void aReplacementStartsANewTermAndKeepsTheCreationTime() {
        Write last = claim(newId(), LONG);
        long createdAt = read(last.id()).createdAt();
        awaitBriefTerms();

        for (Write next : List.of(unfinished(last.id(), LONG), completed(last.id(), LONG))) {
            long before = storeTime();
            last = replace(last, next);

            StoredRecord record = read(last.id());
            assertThat(record.createdAt()).isEqualTo(createdAt);
            assertThat(record.deadline() - LONG.toMillis()).isBetween(before, record.readAt());
        }
    }

    @Test
    void aReplacementWithoutATermKeepsTheDeadline() {
        Write claim = claim(newId(), LONG);
        long deadline = read(claim.id()).deadline();
        awaitBriefTerms();

        Write next = replace(claim, unfinished(claim.id(), null));

        assertHolds(get(store().read(claim.id())), next);
        assertThat(read(claim.id()).deadline()).isEqualTo(deadline);
    }

    @Test
    void aTermOfZeroBringsTheDeadlineToNow() {
        Write claim = claim(newId(), LONG);
        long before = storeTime();

        replace(claim, unfinished(claim.id(), Duration.ZERO));

        StoredRecord record = read(claim.id());
        assertThat(record.deadline()).isBetween(before, record.readAt());
    }

    @Test
    void aTermOfAHundredYearsIsKeptToTheMillisecond() {
        Duration century = Duration.ofDays(36_500);
        long before = storeTime();

        StoredRecord record = read(complete(newId(), century).id());

        assertThat(record.deadline() - century.toMillis()).isBetween(before, record.readAt());
    }

    @Test
    void anUnfinishedRecordOutlivesItsDeadlineAndItsOwnerMayStillCompleteIt() {
        Write claim = claim(newId(), BRIEF);
        awaitBriefTerms();
        get(store().purge(1000));

        assertHolds(get(otherNode().claim(unfinished(claim.id(), LONG))), claim);
        Write completion = replace(claim, completed(claim.id(), LONG));
        assertHolds(get(store().read(claim.id())), completion);
    }

    @Test
    void anExpiredRecordIsAbsentToEveryMethod() {
        Write expired = complete(newId(), BRIEF);
        awaitBriefTerms();

        assertThat(list(store()::listCompleted, 1000)).isEmpty();
        assertThat(tryReplace(expired.stamp(), unfinished(expired.id(), LONG))).isFalse();
        assertThat(get(store().remove(expired.id(), expired.stamp()))).isFalse();
        assertThat(get(store().read(expired.id()))).isEmpty();
    }

    @Test
    void aCompletedRecordIsNeverReadAtOrAfterItsDeadline() {
        RecordId id = complete(newId(), Duration.ofMillis(50)).id();

        Optional<StoredRecord> found = get(store().read(id));
        while (found.isPresent()) {
            assertThat(found.get().readAt()).isLessThan(found.get().deadline());
            found = get(store().read(id));
        }
    }

    @Test
    void aClaimOverAnExpiredRecordStartsAfreshAndNeverExpires() {
        RecordId id = complete(newId(), BRIEF).id();
        awaitBriefTerms();
        long before = storeTime();

        Write claim = claim(id, BRIEF);
        awaitBriefTerms();
        get(store().purge(1000));

        assertHolds(get(store().read(id)), claim);
        assertThat(read(id).createdAt()).isGreaterThanOrEqualTo(before);
    }

    @Test
    void oneOfManyClaimsRacingOverAnExpiredRecordWins() {
        RecordId id = complete(newId(), BRIEF).id();
        awaitBriefTerms();

        List<Optional<StoredRecord>> found = race(16, (node, i) -> node.claim(unfinished(id, LONG)));

        assertThat(found).filteredOn(Optional::isEmpty).hasSize(1);
        assertThat(found.stream().flatMap(Optional::stream))
                .extracting(StoredRecord::stamp)
                .containsOnly(read(id).stamp());
    }

    @Test
    void aPurgeKeepsToItsLimitAndLeavesLiveRecords() {
        Write live = complete(newId(), LONG);
        Stream.generate(this::newId).limit(8).forEach(id -> complete(id, BRIEF));
        awaitBriefTerms();

        assertThat(get(store().purge(3))).isBetween(0, 3);
        eventually(() -> get(store().purge(1000)) == 0);

        assertStored(live);
    }

    @Test
    void purgesRacingWithClaimsNeverDeleteTheNewRecords() {
        List<Write> claims = Stream.generate(() -> complete(newId(), BRIEF))
                .limit(12)
                .map(expired -> unfinished(expired.id(), LONG))
                .toList();
        awaitBriefTerms();

        race(
                16,
                (node, i) -> i < claims.size()
                        ? node.claim(claims.get(i)).thenApply(Object.class::cast)
                        : node.purge(1000).thenApply(Object.class::cast));

        claims.forEach(claim -> assertStored(claim));
    }
}

package dev.semel.testkit.internal.contract;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.Edit;
import dev.semel.store.HistoryEntry;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Insert-if-absent and compare-and-set, on any bytes. */
public abstract class RecordRules extends RecordGroup {
    private static final byte[] NONE = {};

    @Test
    void anIdWithoutARecordCannotBeReadReplacedOrRemoved() {
        RecordId id = newId();

        assertThat(tryReplace(0, unfinished(id, LONG))).isFalse();
        assertThat(tryReplace(0, completed(id, LONG))).isFalse();
        assertThat(get(store().remove(id, 0))).isFalse();
        assertThat(get(store().read(id))).isEmpty();
    }

    @Test
    void aSecondClaimFindsTheFirstAndChangesNothing() {
        Write first = claim(newId(), LONG);
        long deadline = read(first.id()).deadline();

        assertHolds(get(otherNode().claim(unfinished(first.id(), LONG.multipliedBy(2)))), first);

        assertHolds(get(otherNode().read(first.id())), first);
        assertThat(read(first.id()).deadline()).isEqualTo(deadline);
    }

    @Test
    void aClaimFindsACompletedRecordWithItsPayload() {
        Write completion = complete(newId(), LONG);

        assertHolds(get(otherNode().claim(unfinished(completion.id(), LONG))), completion);
    }

    @Test
    void aCompletedClaimIsFinalUntilItExpires() {
        Write claim = completed(newId(), LONG);
        Write brief = completed(newId(), BRIEF);
        long before = storeTime();

        assertThat(get(store().claim(claim))).isEmpty();
        assertThat(get(store().claim(brief))).isEmpty();
        get(store().claim(claim)).ifPresent(own -> assertDescribes(own, claim));

        awaitBriefTerms();
        assertHolds(get(otherNode().claim(unfinished(claim.id(), LONG))), claim);
        assertThat(read(claim.id()).deadline() - LONG.toMillis()).isBetween(before, storeTime());
        assertThat(list(store()::listUnfinished, 1000)).isEmpty();
        assertThat(list(store()::listCompleted, 1000))
                .extracting(StoredRecord::id)
                .containsExactly(claim.id());
        Write afterExpiry = completed(brief.id(), LONG);
        assertThat(get(store().claim(afterExpiry))).isEmpty();
        assertHolds(get(store().read(brief.id())), afterExpiry);
    }

    @Test
    void aCompletedClaimChangesNoRecordThatItFinds() {
        for (Write first : List.of(claim(newId(), Duration.ZERO), complete(newId(), LONG))) {
            assertHolds(get(otherNode().claim(completed(first.id(), LONG))), first);
            assertStored(first);
        }
    }

    @Test
    void completedAndUnfinishedClaimsInFlightTogetherEachKeepTheirState() {
        List<Write> claims = IntStream.range(0, 60)
                .mapToObj(i -> i % 2 == 0 ? unfinished(newId(), LONG) : completed(newId(), LONG))
                .toList();

        assertThat(claims.stream().map(store()::claim).toList())
                .allSatisfy(found -> assertThat(get(found)).isEmpty());

        claims.forEach(claim -> assertStored(claim));
    }

    @Test
    void aClaimWithALargePayloadAndNoTimeLeftIsDueAndCanBeTakenOver() {
        Write claim = withPayload(unfinished(newId(), Duration.ZERO), randomBytes(1 << 20));

        assertThat(get(store().claim(claim))).isEmpty();

        assertThat(list(otherNode()::listUnfinished, 1000))
                .singleElement()
                .satisfies(due -> assertThat(due.deadline()).isLessThanOrEqualTo(due.readAt()));
        Write takeover = replace(claim, headerOnly(claim.id(), false, LONG, 40));
        assertHolds(get(otherNode().read(claim.id())), withPayload(takeover, claim.requirePayload()));
    }

    @Test
    void aClaimWithoutAPayloadIsNotApplied() {
        RecordId id = newId();

        assertThat(failureOf(store().claim(headerOnly(id, false, LONG, 40))).kind())
                .isEqualTo(NOT_APPLIED);

        assertThat(get(store().read(id))).isEmpty();
    }

    @Test
    void aReplacementWithoutAPayloadKeepsItUnderAHeaderOfAnyLength() {
        Write claim = claim(newId(), Duration.ZERO);
        Write last = claim;

        for (int headerBytes : new int[] {40, Write.MAX_HEADER_BYTES, 0, 0, 7}) {
            last = replace(last, headerOnly(claim.id(), false, LONG, headerBytes));
            assertHolds(get(store().read(claim.id())), withPayload(last, claim.requirePayload()));
            assertThat(list(store()::listUnfinished, 1000))
                    .singleElement()
                    .satisfies(renewed -> assertThat(renewed.deadline()).isGreaterThan(renewed.readAt()));
        }

        Write completion = replace(last, headerOnly(claim.id(), true, LONG, 7));
        assertHolds(get(store().read(claim.id())), withPayload(completion, claim.requirePayload()));
    }

    @Test
    void replacementsInFlightTogetherEachKeepEmptyOrChangeTheirOwnPayload() {
        List<Write> claims =
                Stream.generate(() -> claim(newId(), LONG)).limit(30).toList();
        List<Write> writes = IntStream.range(0, claims.size())
                .mapToObj(i -> {
                    Write write = headerOnly(claims.get(i).id(), false, LONG, 40);
                    return i % 3 == 0 ? write : withPayload(write, i % 3 == 1 ? NONE : randomBytes(9));
                })
                .toList();

        assertThat(IntStream.range(0, claims.size())
                        .mapToObj(i -> store().replace(claims.get(i).stamp(), writes.get(i)))
                        .toList())
                .allSatisfy(replaced -> assertThat(get(replaced)).isTrue());

        for (int i = 0; i < claims.size(); i++) {
            Write write = writes.get(i);
            assertHolds(
                    get(store().read(write.id())),
                    i % 3 == 0 ? withPayload(write, claims.get(i).requirePayload()) : write);
        }
    }

    @Test
    void aClaimSentTwiceKeepsItsOwnRecord() {
        Write claim = claim(newId(), LONG);

        get(store().claim(claim)).ifPresent(own -> assertDescribes(own, claim));

        assertStored(claim);
    }

    @Test
    void oneOfManyRacingClaimsWinsAndTheOthersSeeIt() {
        for (int round = 0; round < 5; round++) {
            RecordId id = newId();
            List<Write> claims =
                    Stream.generate(() -> unfinished(id, LONG)).limit(32).toList();

            List<Optional<StoredRecord>> found = race(32, (node, i) -> node.claim(claims.get(i)));

            assertThat(found).filteredOn(Optional::isEmpty).hasSize(1);
            Write winner = claims.get(found.indexOf(Optional.<StoredRecord>empty()));
            found.stream().filter(Optional::isPresent).forEach(record -> assertHolds(record, winner));
            assertHolds(get(store().read(id)), winner);
        }
    }

    @Test
    void oneOfManyRacingWritesWithTheSameStampWins() {
        for (int round = 0; round < 5; round++) {
            Write claim = claim(newId(), LONG);
            RecordId id = claim.id();
            List<Write> writes = Stream.generate(() -> List.of(unfinished(id, LONG), completed(id, LONG)))
                    .limit(6)
                    .flatMap(List::stream)
                    .toList();

            List<Boolean> won = race(
                    16,
                    (node, i) -> i < writes.size()
                            ? node.replace(claim.stamp(), writes.get(i))
                            : node.remove(id, claim.stamp()));

            assertThat(won).containsOnlyOnce(true);
            int winner = won.indexOf(true);
            if (winner < writes.size()) {
                assertHolds(get(store().read(id)), writes.get(winner));
            } else {
                assertThat(get(store().read(id))).isEmpty();
            }
        }
    }

    @Test
    void callsInFlightTogetherEachGetTheirOwnAnswer() {
        List<Write> claims =
                Stream.generate(() -> unfinished(newId(), LONG)).limit(200).toList();
        assertThat(claims.stream().map(store()::claim).toList())
                .allSatisfy(found -> assertThat(get(found)).isEmpty());

        List<Write> completions =
                claims.stream().map(claim -> completed(claim.id(), LONG)).toList();
        List<CompletionStage<Boolean>> replaced = Stream.iterate(0, i -> i < claims.size(), i -> i + 1)
                .map(i -> store().replace(claims.get(i).stamp() + i % 2, completions.get(i)))
                .toList();
        for (int i = 0; i < claims.size(); i++) {
            assertThat(get(replaced.get(i))).isEqualTo(i % 2 == 0);
        }

        List<CompletionStage<Optional<StoredRecord>>> found = claims.stream()
                .map(claim -> store().claim(unfinished(claim.id(), LONG)))
                .toList();
        for (int i = 0; i < claims.size(); i++) {
            assertHolds(get(found.get(i)), (i % 2 == 0 ? completions : claims).get(i));
        }
    }

    @Test
    void onlyTheCurrentStampReplacesOrRemoves() {
        Write claim = claim(newId(), LONG);
        Write renewal = replace(claim, unfinished(claim.id(), LONG));

        assertThat(get(otherNode().replace(claim.stamp(), completed(claim.id(), LONG))))
                .isFalse();
        assertThat(get(otherNode().remove(claim.id(), claim.stamp()))).isFalse();

        assertHolds(get(otherNode().read(claim.id())), renewal);
    }

    @Test
    void aCompletedRecordIsNeverReplacedOrRemoved() {
        Write completion = complete(newId(), LONG);
        RecordId id = completion.id();

        assertThat(tryReplace(completion.stamp(), unfinished(id, LONG))).isFalse();
        assertThat(tryReplace(completion.stamp(), completed(id, LONG))).isFalse();
        assertThat(get(store().remove(id, completion.stamp()))).isFalse();

        assertHolds(get(store().read(id)), completion);
    }

    @Test
    void aRemovedRecordFreesItsIdAndItsStampIsSpent() {
        Write first = claim(newId(), LONG);

        assertThat(get(store().remove(first.id(), first.stamp()))).isTrue();
        assertThat(get(otherNode().read(first.id()))).isEmpty();
        Write second = claim(first.id(), LONG);

        assertThat(get(store().remove(first.id(), first.stamp()))).isFalse();
        assertHolds(get(store().read(first.id())), second);
    }

    @Test
    void everyBitOfAStampCounts() {
        for (long stamp : new long[] {0, -1, Long.MIN_VALUE, Long.MAX_VALUE, (1L << 53) + 1}) {
            Write claim = new Write(newId(), stamp, false, LONG, NONE, NONE);
            assertThat(get(store().claim(claim))).isEmpty();

            for (long other : new long[] {stamp ^ 1, stamp ^ (1L << 32), stamp ^ Long.MIN_VALUE}) {
                assertThat(tryReplace(other, completed(claim.id(), LONG))).isFalse();
                assertThat(get(store().remove(claim.id(), other))).isFalse();
            }

            assertStored(claim);
            assertThat(get(store().remove(claim.id(), stamp))).isTrue();
        }
    }

    @Test
    void idsThatLookAlikeAreDistinct() {
        assertDistinct(Stream.concat(
                        lookalikes().stream().map(this::id),
                        Stream.of(id(new byte[] {0}), id(new byte[] {(byte) 0xfe}), id(new byte[] {(byte) 0xff})))
                .toList());
    }

    @Test
    void theLongestIdsAreDistinctByTheirLastByte() {
        byte[] key = randomBytes(RecordId.MAX_BYTES - RecordId.DIGEST_BYTES);
        RecordId one = id(key);
        key[key.length - 1]++;

        assertDistinct(List.of(one, id(key), id(Arrays.copyOf(key, key.length - 1))));
    }

    @Test
    void theLongestHeaderAndAPayloadOfEightMebibytesComeBackWhole() {
        Write claim = claim(newId(), LONG);
        Write large = new Write(claim.id(), 1, false, LONG, randomBytes(Write.MAX_HEADER_BYTES), randomBytes(8 << 20));
        Write completion = new Write(claim.id(), 2, true, Duration.ofMinutes(2), large.header(), large.payload());

        replace(replace(claim, large), completion);

        assertHolds(get(otherNode().claim(unfinished(claim.id(), LONG))), completion);
    }

    @Test
    void anEmptyHeaderAndPayloadReplaceFullOnes() {
        Write claim = claim(newId(), LONG);

        Write completion = replace(claim, new Write(claim.id(), 1, true, LONG, NONE, NONE));

        assertHolds(get(store().read(claim.id())), completion);
    }

    @Test
    void aClosedStoreFailsEveryCallAsNotApplied() {
        Store store = store();
        RecordId id = newId();

        store.close();

        assertThat(List.<CompletionStage<?>>of(
                        store.claim(unfinished(id, LONG)),
                        store.replace(1, completed(id, LONG)),
                        store.remove(id, 1),
                        store.read(id),
                        store.listUnfinished(null, 1),
                        store.listCompleted(null, 1),
                        store.purge(1),
                        store.edit(Edit.remove(id, 1)),
                        store.putIfAbsent(List.of(new StoredRecord(id, 1, false, 1, 1, 1, NONE, NONE))),
                        store.history().add(new HistoryEntry(1, id, HistoryEntry.NOW, LONG, NONE)),
                        store.history().list(null, null, 1),
                        store.history().purge(1),
                        store.leases().list(null, 1),
                        store.leases().raise(newName(), 1, 1),
                        store.counters().list(null, 1),
                        store.leases().acquire(newName(), 1, LONG),
                        store.leases().renew(newName(), 1, 1, LONG, 0),
                        store.leases().release(newName(), 1),
                        store.counters().initialize(newName(), 1),
                        store.counters().add(newName(), 1)))
                .allSatisfy(call -> assertThat(failureOf(call).kind()).isEqualTo(NOT_APPLIED));
    }

    private void assertDistinct(List<RecordId> ids) {
        List<Write> claims = ids.stream().map(id -> claim(id, LONG)).toList();
        assertThat(list(store()::listUnfinished, 1000))
                .extracting(StoredRecord::id)
                .containsExactlyInAnyOrderElementsOf(ids);

        List<Write> completions = claims.stream()
                .map(claim -> replace(claim, completed(claim.id(), LONG)))
                .toList();
        completions.forEach(completion -> assertStored(completion));
        assertThat(list(store()::listCompleted, 1000))
                .extracting(StoredRecord::id)
                .containsExactlyInAnyOrderElementsOf(ids);
    }
}

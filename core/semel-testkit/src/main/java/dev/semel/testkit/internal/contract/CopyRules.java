package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.CounterStore;
import dev.semel.store.CounterStore.Counter;
import dev.semel.store.LeaseStore;
import dev.semel.store.LeaseStore.Grant;
import dev.semel.store.LeaseStore.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a copy from one store to another needs. */
public abstract class CopyRules extends RecordGroup {
    private static final long HIGH_TOKEN = (1L << 52) - 10;

    private final String name = newName();

    @Test
    void copiesKeepTheirStampsAndTimesAndCanBePutAgain() {
        long later = storeTime() + LONG.toMillis();
        List<StoredRecord> copies = IntStream.range(0, 200)
                .mapToObj(i -> copy(newId(), i % 2 == 0, later + i, i == 7 ? 1 << 20 : i))
                .toList();

        get(store().putIfAbsent(List.of()));
        get(store().putIfAbsent(copies.subList(0, 50)));
        get(otherNode().putIfAbsent(copies));

        copies.forEach(this::assertCopied);
        assertThat(list(store()::listUnfinished, 1000))
                .extracting(StoredRecord::id)
                .isEqualTo(copies.stream()
                        .filter(copy -> !copy.completed())
                        .map(StoredRecord::id)
                        .toList());
    }

    @Test
    void aCopyReplacesOnlyAnExpiredRecord() {
        Write running = claim(newId(), Duration.ZERO);
        Write completion = complete(newId(), LONG);
        StoredRecord overExpired = copy(complete(newId(), BRIEF).id(), false, 5000, 3);
        awaitBriefTerms();

        get(store().putIfAbsent(List.of(
                copy(running.id(), false, 5000, 3), copy(completion.id(), false, 5000, 3), overExpired)));

        assertStored(running);
        assertStored(completion);
        assertCopied(overExpired);
        replace(running, completed(running.id(), LONG));
        assertThat(tryReplace(overExpired.stamp(), completed(overExpired.id(), LONG)))
                .isTrue();
        assertThat(read(overExpired.id()).createdAt()).isEqualTo(overExpired.createdAt());
    }

    @Test
    void aCompletedCopyPastItsDeadlineIsExpired() {
        StoredRecord copy = copy(newId(), true, 5000, 3);

        get(store().putIfAbsent(List.of(copy)));

        assertThat(get(store().read(copy.id()))).isEmpty();
    }

    @Test
    void aListingOfLeasesSaysWhichAreHeld() {
        LeaseStore leases = store().leases();
        long held = acquire(name + "held", 1, LONG).token();
        assertThat(get(leases.renew(name + "held", 1, held, LONG, Long.MAX_VALUE - 1)))
                .isTrue();
        long lapsed = acquire(name + "lapsed", 1, BRIEF).token();
        long released = acquire(name + "released", 1, LONG).token();
        get(leases.release(name + "released", 1));
        awaitBriefTerms();

        assertThat(ownLeases())
                .containsOnly(
                        new Lease(name + "held", held, Long.MAX_VALUE - 1, true),
                        new Lease(name + "lapsed", lapsed, 0, false),
                        new Lease(name + "released", released, 0, false));
    }

    @Test
    void raisingALeaseLowersNeitherTokenNorMarkAndItsNextHolderGetsAHigherToken() {
        LeaseStore leases = store().leases();

        get(leases.raise(name, 9, (1L << 53) + 1));
        assertThat(ownLeases()).containsOnly(new Lease(name, 9, (1L << 53) + 1, false));
        get(leases.raise(name, HIGH_TOKEN, 1L << 53));
        get(leases.raise(name, 10, -1));

        assertThat(acquire(name, 1, LONG)).satisfies(grant -> {
            assertThat(grant.token()).isGreaterThan(HIGH_TOKEN);
            assertThat(grant.mark()).isEqualTo((1L << 53) + 1);
        });
    }

    @Test
    void raisingAHeldLeaseDoesNotFreeIt() {
        LeaseStore leases = store().leases();
        long token = acquire(name, 1, LONG).token();

        get(leases.raise(name, token, 7));
        assertThat(get(leases.renew(name, 1, token, LONG, 0))).isTrue();
        get(leases.raise(name, HIGH_TOKEN, 0));

        assertThat(get(leases.renew(name, 1, token, LONG, 0))).isFalse();
        assertThat(get(leases.acquire(name, 2, LONG))).isEmpty();
        assertThat(ownLeases()).containsOnly(new Lease(name, HIGH_TOKEN, 7, true));
    }

    @Test
    void raisingACounterNeverLowersIt() {
        CounterStore counters = store().counters();

        assertThat(get(counters.raise(name, Long.MIN_VALUE))).isEqualTo(Long.MIN_VALUE);
        assertThat(get(counters.raise(name, Long.MAX_VALUE - 1))).isEqualTo(Long.MAX_VALUE - 1);
        assertThat(get(counters.raise(name, 5))).isEqualTo(Long.MAX_VALUE - 1);

        assertThat(allPages(counters::list, 1000)).contains(new Counter(name, Long.MAX_VALUE - 1));
    }

    @Test
    void pagingReachesEveryLeaseAndCounterWhateverItsName() {
        List<String> names = lookalikeNames(name);
        names.forEach(each -> get(store().leases().raise(each, 1, 0)));
        names.forEach(each -> get(store().counters().raise(each, -3)));

        assertThat(allPages(otherNode().leases()::list, 5))
                .filteredOn(lease -> lease.name().startsWith(name))
                .hasSameElementsAs(
                        names.stream().map(each -> new Lease(each, 1, 0, false)).toList());
        assertThat(allPages(otherNode().counters()::list, 5))
                .filteredOn(counter -> counter.name().startsWith(name))
                .hasSameElementsAs(
                        names.stream().map(each -> new Counter(each, -3)).toList());
        assertThat(List.of(
                        store().leases().list("not-a-cursor", 5),
                        store().counters().list("not-a-cursor", 5)))
                .allSatisfy(page -> assertThat(failureOf(page).kind()).isEqualTo(StoreException.Kind.NOT_APPLIED));
    }

    private Grant acquire(String lease, long holder, Duration term) {
        return get(store().leases().acquire(lease, holder, term)).orElseThrow();
    }

    private List<Lease> ownLeases() {
        return allPages(otherNode().leases()::list, 1000).stream()
                .filter(lease -> lease.name().startsWith(name))
                .toList();
    }

    private void assertCopied(StoredRecord copy) {
        StoredRecord stored = read(copy.id());
        assertHolds(
                Optional.of(stored),
                new Write(copy.id(), copy.stamp(), copy.completed(), null, copy.header(), copy.payload()));
        assertThat(stored.createdAt()).isEqualTo(copy.createdAt());
        assertThat(stored.deadline()).isEqualTo(copy.deadline());
    }

    private static StoredRecord copy(RecordId id, boolean completed, long deadline, int payloadBytes) {
        long stamp = ThreadLocalRandom.current().nextLong();
        return new StoredRecord(id, stamp, completed, 1234, deadline, 0, randomBytes(40), randomBytes(payloadBytes));
    }
}

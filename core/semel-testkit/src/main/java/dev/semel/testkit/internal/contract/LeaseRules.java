package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.LeaseStore;
import dev.semel.store.LeaseStore.Grant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Named leases, their tokens and their marks. */
public abstract class LeaseRules extends RecordGroup {
    private final String name = newName();

    @Test
    void aFreshNameHasAPositiveTokenNoMarkAndOneHolder() {
        Grant grant = acquire(1, LONG);

        assertThat(grant.token()).isPositive();
        assertThat(grant.mark()).isZero();
        assertThat(get(otherNode().leases().acquire(name, 2, LONG))).isEmpty();
    }

    @Test
    void oneOfManyRacingHoldersGetsANewOrLapsedLease() {
        assertThat(race(16, (node, i) -> node.leases().acquire(name + "-new", i, LONG)))
                .filteredOn(Optional::isPresent)
                .hasSize(1);

        acquire(-1, BRIEF);
        awaitBriefTerms();
        assertThat(race(16, (node, i) -> node.leases().acquire(name, i, LONG)))
                .filteredOn(Optional::isPresent)
                .hasSize(1);
    }

    @Test
    void callsOnManyNamesAtOnceAreEachDecidedByTheirOwnNameAndHolder() {
        int names = 24;
        // A third of the names is held, a third is free, and a third is new.
        for (int i = 0; i < names; i += 3) {
            get(leases().acquire(name + i, -1, LONG));
            get(leases().raise(name + (i + 1), 1_000 + i, i + 1));
        }

        List<Optional<Grant>> grants = allAtOnce(names, i -> leases().acquire(name + i, i, LONG));
        for (int i = 0; i < names; i += 3) {
            assertThat(grants.get(i)).isEmpty();
            assertThat(grants.get(i + 1).orElseThrow().token()).isGreaterThan(1_000 + i);
            assertThat(grants.get(i + 1).orElseThrow().mark()).isEqualTo(i + 1);
            assertThat(grants.get(i + 2).orElseThrow().mark()).isZero();
        }

        // Each odd name is released in the name of its neighbour's holder.
        allAtOnce(names, i -> leases().release(name + i, i - i % 2).thenApply(done -> true));
        List<Optional<Grant>> next = allAtOnce(names, i -> leases().acquire(name + i, names + i, LONG));
        for (int i = 0; i < names; i++) {
            assertThat(next.get(i).isPresent()).as("name %d", i).isEqualTo(i % 3 != 0 && i % 2 == 0);
        }
    }

    @Test
    void eachNameHasOneWinnerWhenTwoNodesAskForManyInOppositeOrders() {
        int names = 24;
        List<LeaseStore> nodes = List.of(leases(), otherNode().leases());
        allAtOnce(names, i -> leases().raise(name + i, 1, 0).thenApply(done -> true));

        List<Optional<Grant>> grants = allAtOnce(
                2 * names, i -> nodes.get(i % 2).acquire(name + (i % 2 == 0 ? i / 2 : names - 1 - i / 2), i, LONG));

        for (int i = 0; i < 2 * names; i += 2) {
            assertThat(grants.get(i).isPresent())
                    .as("name %d", i / 2)
                    .isNotEqualTo(grants.get(2 * names - 1 - i).isPresent());
        }
    }

    private <T> List<T> allAtOnce(int count, IntFunction<CompletionStage<T>> call) {
        return IntStream.range(0, count).mapToObj(call).toList().stream()
                .map(answer -> get(answer))
                .toList();
    }

    @Test
    void aHolderThatAsksAgainGetsTheSameTokenAndANewTerm() {
        Grant grant = acquire(1, LONG);

        assertThat(acquire(1, BRIEF)).isEqualTo(grant);

        awaitBriefTerms();
        assertThat(acquire(2, LONG).token()).isGreaterThan(grant.token());
    }

    @Test
    void tokensGrowThroughReleasesAndLapses() {
        List<Long> tokens = new ArrayList<>();
        for (long holder = 0; holder < 6; holder += 2) {
            tokens.add(acquire(holder, LONG).token());
            get(leases().release(name, holder));
            tokens.add(acquire(holder + 1, BRIEF).token());
            awaitBriefTerms();
        }

        assertThat(tokens).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aLapsedLeaseCanBeRenewedUntilAnotherHolderTakesIt() {
        long token = acquire(1, BRIEF).token();
        awaitBriefTerms();

        assertThat(get(leases().renew(name, 1, token, LONG, 0))).isTrue();

        awaitBriefTerms();
        assertThat(get(leases().acquire(name, 2, LONG))).isEmpty();
    }

    @Test
    void aFormerHolderCanNeitherRenewNorMarkNorRelease() {
        long token = acquire(1, BRIEF).token();
        awaitBriefTerms();
        Grant grant = acquire(2, LONG);

        assertThat(get(leases().renew(name, 1, token, BRIEF, 99))).isFalse();
        get(leases().release(name, 1));

        awaitBriefTerms();
        assertThat(get(leases().acquire(name, 3, LONG))).isEmpty();
        assertThat(acquire(2, LONG)).isEqualTo(grant);
    }

    @Test
    void aHolderThatWonTheLeaseBackCannotRenewUnderItsOldToken() {
        long token = acquire(1, BRIEF).token();
        awaitBriefTerms();
        acquire(2, LONG);
        get(leases().release(name, 2));
        Grant wonBack = acquire(1, LONG);

        assertThat(get(leases().renew(name, 1, token, BRIEF, 99))).isFalse();

        awaitBriefTerms();
        assertThat(get(leases().acquire(name, 3, LONG))).isEmpty();
        assertThat(acquire(1, LONG)).isEqualTo(wonBack);
    }

    @Test
    void aLeaseThatWasReleasedOrNeverHeldCannotBeRenewed() {
        get(leases().release(name, 0));
        assertThat(get(leases().renew(name, 0, 0, LONG, 5))).isFalse();
        long token = acquire(0, LONG).token();

        get(leases().release(name, 0));

        assertThat(get(leases().renew(name, 0, token, LONG, 5))).isFalse();
        assertThat(acquire(2, LONG).mark()).isZero();
    }

    @Test
    void theMarkOnlyRisesIsExactAndPassesToTheNextHolder() {
        long highest = 0;
        long holder = 0;
        for (long mark : new long[] {-5, 9, 10, 9, 1L << 53, (1L << 53) + 1, 0, Long.MAX_VALUE - 1, Long.MAX_VALUE}) {
            Grant grant = acquire(++holder, LONG);
            assertThat(grant.mark()).isEqualTo(highest);
            assertThat(get(leases().renew(name, holder, grant.token(), LONG, mark)))
                    .isTrue();
            get(leases().release(name, holder));
            highest = Math.max(highest, mark);
        }

        assertThat(acquire(0, LONG).mark()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void everyBitOfAHolderCounts() {
        long token = acquire(Long.MAX_VALUE, LONG).token();

        for (long other : new long[] {Long.MAX_VALUE - 1, -1}) {
            assertThat(get(leases().renew(name, other, token, LONG, 0))).isFalse();
            get(leases().release(name, other));
            assertThat(get(leases().acquire(name, other, LONG))).isEmpty();
        }
    }

    @Test
    void namesThatLookAlikeAreDistinct() {
        long holder = 0;
        for (String lookalike : lookalikeNames(name)) {
            assertThat(get(leases().acquire(lookalike, ++holder, LONG)))
                    .as(lookalike)
                    .isPresent();
        }
    }

    private Grant acquire(long holder, Duration term) {
        return get(leases().acquire(name, holder, term)).orElseThrow(() -> new AssertionError("The lease is taken"));
    }

    private LeaseStore leases() {
        return store().leases();
    }
}

package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.CounterStore;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Named counters. */
public abstract class CounterRules extends ContractGroup {
    private final String name = newName();

    @Test
    void aCounterStartsAtZeroAndIsSharedByNodes() {
        assertThat(get(counters().add(name, 5))).isEqualTo(5);
        assertThat(get(otherNode().counters().add(name, 7))).isEqualTo(12);
    }

    @Test
    void initializingSetsOnlyACounterThatDoesNotExist() {
        assertThat(get(counters().initialize(name, 0))).isZero();
        assertThat(get(counters().initialize(name, 100))).isZero();
        assertThat(get(counters().add(name, 1))).isEqualTo(1);
        assertThat(get(counters().initialize(name, 0))).isEqualTo(1);
    }

    @Test
    void racingInitializersAgreeOnOneValue() {
        List<Long> values = race(16, (node, i) -> node.counters().initialize(name, 100L + i));

        assertThat(values).containsOnly(values.get(0));
        assertThat(values.get(0)).isBetween(100L, 115L);
    }

    @Test
    void racingCallersGetSeparateRanges() {
        assertThat(race(32, (node, i) -> node.counters().add(name, 10)))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.rangeClosed(1, 32).map(i -> i * 10).boxed().toList());
    }

    @Test
    void aCounterIsExactOverItsWholeRange() {
        assertThat(get(counters().initialize(name, Long.MIN_VALUE + 1))).isEqualTo(Long.MIN_VALUE + 1);
        assertThat(get(counters().add(name, Long.MAX_VALUE))).isZero();
        assertThat(get(counters().add(name, (1L << 53) + 1))).isEqualTo((1L << 53) + 1);
        assertThat(get(counters().add(name, 2))).isEqualTo((1L << 53) + 3);
    }

    @Test
    void anOverflowIsNotApplied() {
        get(counters().initialize(name, Long.MAX_VALUE - 2));

        assertThat(failureOf(counters().add(name, 3)).kind()).isEqualTo(StoreException.Kind.NOT_APPLIED);

        assertThat(get(counters().add(name, 2))).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void namesThatLookAlikeAreDistinct() {
        for (String lookalike : lookalikeNames(name)) {
            assertThat(get(counters().add(lookalike, 1))).as(lookalike).isEqualTo(1);
        }
    }

    @Test
    void aLeaseOfTheSameNameIsAnotherThing() {
        get(counters().initialize(name, 40));

        assertThat(get(store().leases().acquire(name, 1, Duration.ofMinutes(1))))
                .isPresent();

        assertThat(get(counters().add(name, 2))).isEqualTo(42);
    }

    private CounterStore counters() {
        return store().counters();
    }
}

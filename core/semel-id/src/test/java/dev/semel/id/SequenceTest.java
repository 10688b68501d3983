package dev.semel.id;

import static dev.semel.id.IdException.Reason.INTERRUPTED;
import static dev.semel.id.IdException.Reason.STORE_UNAVAILABLE;
import static dev.semel.id.Ids.SHORT_WAIT;
import static dev.semel.id.Ids.TIMEOUT;
import static dev.semel.id.Ids.assertRefused;
import static dev.semel.id.Ids.assertRising;
import static dev.semel.id.Ids.assertUnique;
import static dev.semel.id.Ids.draw;
import static dev.semel.id.Ids.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.id.internal.sequence.SegmentSizes;
import dev.semel.store.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a sequence fetches and shares its numbers, which is the same on every store. */
class SequenceTest {

    private final StoreLink link = new StoreLink(MemoryStore.create());
    private final Sequence.Builder builder =
            Sequence.builder(link.store(), "orders").maxWait(TIMEOUT);

    @Test
    void oneThreadGetsEveryNumberInOrder() {
        assertThat(draw(builder.build()::next, 1_000_000))
                .isEqualTo(LongStream.rangeClosed(1, 1_000_000).toArray());
    }

    @Test
    void theNextSegmentIsFetchedOnceATenthIsUsed() {
        Sequence sequence = builder.segmentSize(100, 100).build();

        draw(sequence::next, 10);
        assertThat(link.additions()).containsExactly(100L);
        draw(sequence::next, 100);
        assertThat(link.additions()).containsExactly(100L, 100L);
    }

    @Test
    void segmentsGrowUnderDemandUpToTheLargestSize() {
        draw(builder.segmentSize(100, 1000).build()::next, 100_000);

        assertThat(link.additions()).startsWith(100L).contains(1000L).allMatch(size -> size <= 1000);
    }

    @Test
    void segmentsAimAtTenSecondsOfDemandButAtMostDoubleAndKeepTheirBounds() {
        SegmentSizes sizes = new SegmentSizes(100, 1_000_000);

        assertThat(sizes.after(1_000, 6_000, 0)).isEqualTo(2_000);
        assertThat(sizes.after(900_000, 6_000, 0)).isEqualTo(1_000_000);
        assertThat(sizes.after(500_000, 6_000, Duration.ofMinutes(1).toNanos())).isEqualTo(1_000);
        assertThat(sizes.after(500_000, 6_000, Duration.ofDays(1).toNanos())).isEqualTo(100);
    }

    @Test
    void anOutageIsRiddenOutOnWhatIsInHandThenRefusedAndThenOver() {
        Sequence sequence = builder.segmentSize(100, 100).maxWait(SHORT_WAIT).build();
        draw(sequence::next, 20);

        link.cut();
        assertThat(draw(sequence::next, 180)).endsWith(200);
        assertThat(assertRefused(STORE_UNAVAILABLE, sequence::next)).contains("cut off");

        link.restore();
        assertThat(Ids.eventually(sequence::next)).isGreaterThan(200);
    }

    @Test
    void aCallOutlastsAnOutageShorterThanItsWait() throws Exception {
        Sequence sequence = builder.strict().build();
        link.loseRepliesTo("add");
        FutureTask<Long> call = new FutureTask<>(sequence::next);
        new Thread(call).start();

        await().atMost(TIMEOUT).until(() -> link.additions().size() > 1);
        link.restore();

        // Each lost reply left a gap, and was not taken for a counter that went back.
        assertThat(call.get()).isEqualTo(link.additions().size());
    }

    @Test
    void theWaitForASilentStoreIsBounded() {
        Sequence sequence = builder.maxWait(SHORT_WAIT).build();
        link.fallSilent();

        assertThat(assertRefused(STORE_UNAVAILABLE, sequence::next)).contains("did not answer in time");
    }

    @Test
    void anInterruptEndsTheWaitAndStaysSet() {
        Sequence sequence = builder.build();
        link.fallSilent();

        Thread.currentThread().interrupt();
        assertRefused(INTERRUPTED, sequence::next);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void aStoreThatIsDownIsReportedAtTheStart() {
        link.cut();

        assertRefused(STORE_UNAVAILABLE, builder::build);
    }

    @Test
    void threadsThatTakeOneNumberEachWasteNone() throws Exception {
        Sequence sequence = builder.segmentSize(1_000_000, 1_000_000).build();

        assertThat(inParallel(50, thread -> sequence.next()))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.rangeClosed(1, 50).boxed().toList());
    }

    @Test
    void aThreadThatSatIdleIssuesNothingFromAnOlderSegment() throws Exception {
        Sequence sequence = builder.segmentSize(100_000, 100_000).build();
        draw(sequence::next, 50_000);

        inParallel(1, thread -> draw(sequence::next, 60_000));

        assertThat(sequence.next()).isGreaterThan(100_000);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void nodesWithAnySegmentSizesAndDelaysIssueUniqueNumbersThatRiseInEachThread(long seed) throws Exception {
        Random random = new Random(seed);
        link.delayReplies(() -> random.nextInt(3));
        List<Sequence> nodes = Stream.generate(
                        () -> builder.segmentSize(random.nextInt(1, 1000), random.nextInt(5_000, 100_000))
                                .build())
                .limit(2)
                .toList();

        List<long[]> numbers = inParallel(6, thread -> draw(nodes.get(thread % 2)::next, 200_000));

        numbers.forEach(Ids::assertRising);
        assertUnique(numbers);
    }

    @Test
    void strictCallsThatWaitTogetherShareARoundTrip() throws Exception {
        Sequence sequence = builder.strict().build();
        link.delayReplies(() -> 200);

        assertRising(inParallel(50, thread -> sequence.next()).stream()
                .mapToLong(Long::longValue)
                .sorted()
                .toArray());

        assertThat(link.additions()).hasSizeLessThan(50);
        assertThat(link.additions().stream().mapToLong(Long::longValue).sum()).isEqualTo(50);
    }
}

package dev.semel.store;

import static dev.semel.store.StoreException.Kind.NO_ROOM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** The limits and the clock. The store contract, in the test kit, covers the rest. */
class MemoryStoreTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private Instant now = Instant.EPOCH;
    private final MemoryStore.Builder builder = MemoryStore.builder().clock(() -> now);

    @Test
    void aFullStoreRefusesAClaimRatherThanEvictALiveRecord() {
        Store store = builder.maxRecords(2).build();
        get(store.claim(claim(1)));
        complete(store, 2, 10);
        now = now.plus(MINUTE).minusMillis(1);

        assertNoRoom(store.claim(claim(3)));

        assertThat(get(store.claim(claim(1)))).isPresent();
        assertThat(get(store.claim(claim(2)))).isPresent();
    }

    @Test
    void anExpiredRecordMakesRoomAndAnOverdueOneDoesNot() {
        Store store = builder.maxRecords(2).build();
        get(store.claim(claim(1)));
        complete(store, 2, 10);
        now = now.plus(MINUTE);

        assertThat(get(store.claim(claim(3)))).isEmpty();

        assertNoRoom(store.claim(claim(4)));
        assertThat(get(store.read(id(1)))).isPresent();
    }

    @Test
    void everyClaimedRecordCanBeCompletedWithASmallResultWhenTheStoreIsFull() {
        Store store = builder.maxBytes(100_000).build();
        int claimed = 0;
        while (!store.claim(claim(claimed)).toCompletableFuture().isCompletedExceptionally()) {
            claimed++;
        }
        assertThat(claimed).isBetween(10, 25);

        assertNoRoom(store.replace(0, completion(0, 50_000)));

        for (int i = 0; i < claimed; i++) {
            assertThat(get(store.replace(i, completion(i, 1024)))).isTrue();
        }
    }

    @Test
    void roomComesBackWhenRecordsAreRemovedOrExpire() {
        Store store = builder.maxBytes(100_000).build();

        for (int i = 0; i < 100; i++) {
            get(store.claim(claim(i)));
            assertThat(get(store.remove(id(i), i))).isTrue();
            complete(store, i, 80_000);
            now = now.plus(MINUTE);
        }
    }

    @Test
    void aPurgeCountsWhatItDeleted() {
        Store store = builder.build();
        for (int i = 0; i < 5; i++) {
            complete(store, i, 0);
        }
        assertThat(get(store.purge(3))).isZero();

        now = now.plus(MINUTE);

        assertThat(get(store.purge(3))).isEqualTo(3);
        assertThat(get(store.purge(3))).isEqualTo(2);
    }

    @Test
    void newNamesAreRefusedPastTheLimitAndOldOnesGoOnWorking() {
        Store store = builder.maxNames(1).build();
        get(store.leases().acquire("a", 1, MINUTE));
        get(store.counters().add("a", 1));
        now = now.plus(MINUTE);

        assertNoRoom(store.leases().acquire("b", 1, MINUTE));
        assertNoRoom(store.counters().add("b", 1));
        assertNoRoom(store.counters().initialize("b", 1));

        assertThat(get(store.leases().acquire("a", 2, MINUTE))).isPresent();
        assertThat(get(store.counters().add("a", 1))).isEqualTo(2);
    }

    @Test
    void anEditAndItsEntryAreRefusedTogetherIfEitherDoesNotFit() {
        Store store = builder.maxBytes(10_000).maxHistoryBytes(1000).build();
        get(store.claim(claim(1)));
        HistoryEntry small = new HistoryEntry(1, id(1), HistoryEntry.NOW, MINUTE, new byte[1]);
        HistoryEntry large = new HistoryEntry(2, id(1), HistoryEntry.NOW, MINUTE, new byte[1000]);

        assertNoRoom(store.edit(Edit.overwrite(1, completion(1, 10_000)).withHistory(small)));
        assertNoRoom(store.edit(Edit.remove(id(1), 1).withHistory(large)));

        assertThat(get(store.read(id(1))).orElseThrow().stamp()).isOne();
        assertThat(get(store.history().list(null, null, 10)).items()).isEmpty();
    }

    @Test
    void aLimitMustBePositive() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.maxBytes(0))
                .withMessageContaining("maxBytes");
    }

    private static void complete(Store store, int key, int payloadBytes) {
        assertThat(get(store.claim(claim(key)))).isEmpty();
        assertThat(get(store.replace(key, completion(key, payloadBytes)))).isTrue();
    }

    private static Write claim(int key) {
        return new Write(id(key), key, false, MINUTE, new byte[0], new byte[0]);
    }

    private static Write completion(int key, int payloadBytes) {
        return new Write(id(key), -1, true, MINUTE, new byte[Write.MAX_HEADER_BYTES], new byte[payloadBytes]);
    }

    private static RecordId id(int key) {
        return RecordId.of(ByteBuffer.allocate(20).putInt(key).array());
    }

    private static void assertNoRoom(CompletionStage<?> stage) {
        assertThatThrownBy(() -> get(stage))
                .cause()
                .isInstanceOfSatisfying(
                        StoreException.class, e -> assertThat(e.kind()).isEqualTo(NO_ROOM));
    }

    private static <T> T get(CompletionStage<T> stage) {
        return stage.toCompletableFuture().join();
    }
}

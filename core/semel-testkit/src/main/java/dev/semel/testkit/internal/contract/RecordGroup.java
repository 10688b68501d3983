package dev.semel.testkit.internal.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import dev.semel.internal.Causes;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** A group that writes records itself, with no engine. Every id of one test starts with the same random digest. */
abstract class RecordGroup extends ContractGroup {
    static final Duration LONG = Duration.ofMinutes(10);
    static final Duration BRIEF = Duration.ofMillis(1);

    private final byte[] digest = randomBytes(RecordId.DIGEST_BYTES);
    private final Set<RecordId> ids = ConcurrentHashMap.newKeySet();
    private final RecordId clockId = id("clock");

    /** Unfinished records never expire, and these have headers that no engine could read. */
    @AfterEach
    final void removeUnfinishedRecords() {
        // A StoreException is ignored, because one test closes its store.
        ids.stream()
                .map(id -> store().read(id)
                        .thenCompose(found -> store().remove(
                                        id, found.map(StoredRecord::stamp).orElse(0L)))
                        .exceptionally(
                                failure -> Causes.unwrap(failure) instanceof StoreException ? false : fail(failure)))
                .toList()
                .forEach(ContractGroup::get);
    }

    final RecordId newId() {
        return id(newName());
    }

    final RecordId id(String key) {
        return id(key.getBytes(UTF_8));
    }

    final RecordId id(byte[] key) {
        RecordId id = RecordId.of(ByteBuffer.allocate(digest.length + key.length)
                .put(digest)
                .put(key)
                .array());
        ids.add(id);
        return id;
    }

    /** Claims an id that must be free. */
    final Write claim(RecordId id, Duration term) {
        Write claim = unfinished(id, term);
        assertThat(get(store().claim(claim))).isEmpty();
        return claim;
    }

    /** Overwrites a record that must still be {@code last}. */
    final Write replace(Write last, Write next) {
        assertThat(get(store().replace(last.stamp(), next))).isTrue();
        return next;
    }

    final boolean tryReplace(long stamp, Write write) {
        return get(store().replace(stamp, write));
    }

    /** Claims and completes an id that must be free. */
    final Write complete(RecordId id, Duration retention) {
        return replace(claim(id, LONG), completed(id, retention));
    }

    final StoredRecord read(RecordId id) {
        return get(store().read(id)).orElseThrow(() -> new AssertionError("There is no record " + id));
    }

    /** Returns the time on the store's clock. */
    final long storeTime() {
        Write probe = unfinished(clockId, LONG);
        return get(store().claim(probe)).orElseGet(() -> read(probe.id())).readAt();
    }

    /** Waits until every {@link #BRIEF} term that has begun is over. */
    final void awaitBriefTerms() {
        long end = storeTime() + BRIEF.toMillis();
        eventually(() -> storeTime() > end);
    }

    /** Returns this test's records from all pages of a listing. */
    final List<StoredRecord> list(
            BiFunction<@Nullable String, Integer, CompletionStage<Page<StoredRecord>>> listing, int limit) {
        return allPages(listing, limit).stream()
                .filter(record -> ids.contains(record.id()) && !record.id().equals(clockId))
                .toList();
    }

    static Write unfinished(RecordId id, @Nullable Duration term) {
        return new Write(id, ThreadLocalRandom.current().nextLong(), false, term, randomBytes(40), randomBytes(8));
    }

    static Write completed(RecordId id, Duration retention) {
        return new Write(
                id, ThreadLocalRandom.current().nextLong(), true, retention, randomBytes(50), randomBytes(200));
    }

    /** Returns a write of a new header that keeps the payload. */
    static Write headerOnly(RecordId id, boolean completed, @Nullable Duration term, int headerBytes) {
        return new Write(id, ThreadLocalRandom.current().nextLong(), completed, term, randomBytes(headerBytes), null);
    }

    static Write withPayload(Write write, byte[] payload) {
        return new Write(write.id(), write.stamp(), write.completed(), write.term(), write.header(), payload);
    }

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        ThreadLocalRandom.current().nextBytes(bytes);
        return bytes;
    }

    final void assertStored(Write write) {
        assertHolds(get(store().read(write.id())), write);
    }

    static void assertHolds(Optional<StoredRecord> found, Write write) {
        assertThat(found).isPresent();
        assertDescribes(found.orElseThrow(), write);
        assertThat(Arrays.mismatch(found.orElseThrow().payload(), write.payload()))
                .as("where the payloads differ")
                .isEqualTo(-1);
    }

    /** Compares all but the payload, which a listing leaves out. */
    static void assertDescribes(StoredRecord record, Write write) {
        assertThat(record.id()).isEqualTo(write.id());
        assertThat(record.stamp()).as("stamp").isEqualTo(write.stamp());
        assertThat(record.completed()).as("completed").isEqualTo(write.completed());
        assertThat(record.header()).as("header").isEqualTo(write.header());
    }
}

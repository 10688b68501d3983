package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.store.MemoryStore;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A second copy of a claim makes the record afresh, with its owner's token and none of its owner's progress. */
class StrayClaimTest {
    private static final Duration LEASE = Duration.ofMinutes(10);

    private final MemoryStore store = MemoryStore.create();
    private final Semel semel = Semel.builder(store).lease(LEASE).build();
    private final Step.Outside<String> charge = Step.outside("charge", Codec.string());
    private final SteppedOperation<String> checkout =
            semel.stepped("checkout", Codec.string()).steps(charge).build();

    @AfterEach
    void close() {
        semel.close();
    }

    @Test
    void anOwnerThatFindsACopyOfItsClaimDoesNotForgetTheStepThatItIsIn() {
        AtomicInteger charges = new AtomicInteger();
        checkout.tryRun(Call.of("k"), steps -> {
            StoredRecord claim = record();
            return steps.run(charge, attempt -> {
                freeTheKeyAndRepeat(claim);
                charges.incrementAndGet();
                throw new IOException("Timed out");
            });
        });

        assertThatThrownBy(() -> checkout.run(
                        Call.of("k"), steps -> steps.run(charge, attempt -> "receipt " + charges.incrementAndGet())))
                .isInstanceOf(InDoubtException.class);
        assertThat(charges).hasValue(1);
    }

    private void freeTheKeyAndRepeat(StoredRecord claim) {
        store.remove(claim.id(), record().stamp()).toCompletableFuture().join();
        store.claim(new Write(claim.id(), claim.stamp(), false, LEASE, claim.header(), claim.payload()))
                .toCompletableFuture()
                .join();
    }

    private StoredRecord record() {
        return store.listUnfinished(null, 1)
                .toCompletableFuture()
                .join()
                .items()
                .get(0);
    }
}

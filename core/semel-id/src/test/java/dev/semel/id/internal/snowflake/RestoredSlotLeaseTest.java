package dev.semel.id.internal.snowflake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.LeaseStore;
import dev.semel.store.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Processes that are restored from one snapshot have the same holder and token for a slot. */
class RestoredSlotLeaseTest {
    private static final Duration TERM = Duration.ofSeconds(30);

    @Test
    void noCopyRenewsTheSlotOnceItsReservationHasEnded() {
        LeaseStore store = MemoryStore.create().leases();
        List<SlotLease> copies = Stream.generate(() -> new SlotLease(store, "slot", 0, 7, TERM))
                .limit(2)
                .toList();
        for (SlotLease copy : copies) {
            copy.acquire().join();
            assertThat(copy.renew(1_000).join()).isTrue();
        }

        copies.forEach(copy -> copy.renew(1_000 + 2 * TERM.toMillis()).join());

        assertThat(copies).allSatisfy(copy -> assertThat(copy.reservation()).isEmpty());
        assertThat(new SlotLease(store, "slot", 0, 8, TERM).acquire().join()).isTrue();
    }
}

package dev.semel.internal.runtime;

import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Finds out whether the store takes writes. A claim would show that best, but one whose release failed would stay in
 * doubt. So it renews a lease, which is a real write, and deletes a record that does not exist, which needs the right
 * to change records.
 */
public final class StoreProbe {
    private static final String LEASE = "probe";

    /** Every node is the same holder, so that each of their probes writes. */
    private static final long HOLDER = 1;

    /** No call has this id: its digest is all zeros. */
    private static final RecordId ABSENT = RecordId.of(new byte[RecordId.DIGEST_BYTES + 1]);

    private StoreProbe() {}

    /** The stage fails as the store does, and within its timeout. */
    public static CompletableFuture<?> run(StoreClient client) {
        Store store = client.direct();
        return client.send(() -> store.leases()
                .acquire(LEASE, HOLDER, Duration.ofSeconds(1))
                .thenCombine(store.remove(ABSENT, HOLDER), (lease, removed) -> removed));
    }
}

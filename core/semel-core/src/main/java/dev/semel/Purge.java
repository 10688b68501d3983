package dev.semel;

import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;

/** Deletes expired records, one small batch at a time so that calls pass between the batches. */
final class Purge {
    private static final int BATCH = 500;

    private Purge() {}

    static long run(StoreClient node) {
        long total = 0;
        int deleted;
        do {
            deleted = Blocking.await(Stages.start(() -> node.store().purge(BATCH)));
            total += deleted;
        } while (deleted == BATCH && !node.isClosing());
        return total;
    }
}

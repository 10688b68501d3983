package dev.semel.bench.ids;

import dev.semel.store.CounterStore;
import me.ahoo.cosid.segment.IdSegmentDistributor;

/** Feeds CosId from the same kind of counter as Semel's sequence. */
final class CounterSegments implements IdSegmentDistributor {

    private final CounterStore counters;

    CounterSegments(CounterStore counters) {
        this.counters = counters;
    }

    @Override
    public String getNamespace() {
        return "default";
    }

    @Override
    public String getName() {
        return "orders";
    }

    @Override
    public long getStep() {
        return Generator.STEP;
    }

    @Override
    public long nextMaxId(long step) {
        return counters.add(getName(), step).toCompletableFuture().join();
    }
}

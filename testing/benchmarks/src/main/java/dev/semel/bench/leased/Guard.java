package dev.semel.bench.leased;

import dev.semel.bench.Callers;
import dev.semel.bench.Contender;
import dev.semel.bench.Workload;

/** A library's way to do empty work once for each key. */
public interface Guard extends AutoCloseable {

    /** Makes a call, and says whether the library took its key for a new one. */
    boolean isFirst(String key) throws Exception;

    /** Threads that call with random keys. */
    default Contender.Load calledBy(int callers) {
        return new Callers(callers, () -> {
            if (!isFirst(Workload.randomKey())) {
                throw new IllegalStateException("A new key was taken for a duplicate.");
            }
        });
    }

    @Override
    default void close() {}
}

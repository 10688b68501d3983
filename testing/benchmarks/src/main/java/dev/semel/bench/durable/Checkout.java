package dev.semel.bench.durable;

import dev.semel.bench.Workload;
import dev.semel.bench.leased.Guard;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A library's way to run three steps once for each key. Each step does nothing, and returns 200 bytes. */
abstract class Checkout implements AutoCloseable {
    static final List<String> STEPS = List.of("reserve", "charge", "ship");

    private final AtomicLong stepsRun = new AtomicLong();

    /** Runs the steps on this thread, and returns the last one's result. */
    abstract String run(String key, Cart cart) throws Exception;

    final String step() {
        stepsRun.incrementAndGet();
        return Workload.RESULT;
    }

    /** Only a lone caller learns exactly whether its key was new. {@link #expectCalls} covers the others. */
    final Guard of(Cart cart) {
        return key -> {
            long before = stepsRun.get();
            return Workload.RESULT.equals(run(key, cart)) && stepsRun.get() > before;
        };
    }

    /** Fails the benchmark unless each step has run once for each of these calls. */
    final void expectCalls(long calls) {
        if (stepsRun.get() != calls * STEPS.size()) {
            throw new IllegalStateException(calls + " calls ran " + stepsRun + " steps.");
        }
    }

    @Override
    public void close() {}
}

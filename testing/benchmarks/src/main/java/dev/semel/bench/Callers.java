package dev.semel.bench;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.DoubleStream;

/** Threads that each make one call after another, without a pause. A call that throws ends the benchmark. */
public final class Callers implements Contender.Load {

    /** One call, which many threads make at once. */
    @FunctionalInterface
    public interface Call {
        void make() throws Exception;
    }

    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "caller");
        thread.setDaemon(true);
        return thread;
    });

    private final int count;
    private final int operationsPerCall;
    private final Call call;

    public Callers(int count, Call call) {
        this(count, 1, call);
    }

    /** For calls that handle a batch. The rate counts its members, and the p99 is that of a whole call. */
    public Callers(int count, int operationsPerCall, Call call) {
        this.count = count;
        this.operationsPerCall = operationsPerCall;
        this.call = call;
    }

    /** The time runs until the last call has returned. */
    @Override
    public Turn run(Duration length) throws Exception {
        CountDownLatch ready = new CountDownLatch(count);
        CompletableFuture<Long> end = new CompletableFuture<>();
        List<Future<DoubleStream>> callers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            callers.add(THREADS.submit(() -> {
                ready.countDown();
                return callUntil(end.join());
            }));
        }
        ready.await();
        long start = System.nanoTime();
        end.complete(start + length.toNanos());
        List<DoubleStream> nanosOfEach = new ArrayList<>();
        for (Future<DoubleStream> caller : callers) {
            nanosOfEach.add(caller.get(length.toMinutes() + 5, MINUTES));
        }
        Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
        Samples nanos = new Samples(nanosOfEach.stream().flatMapToDouble(stream -> stream));
        return new Turn(
                (long) nanos.count() * operationsPerCall, elapsed, Duration.ofNanos((long) nanos.percentile(99)));
    }

    private DoubleStream callUntil(long end) throws Exception {
        DoubleStream.Builder nanos = DoubleStream.builder();
        long now = System.nanoTime();
        do {
            long before = now;
            call.make();
            now = System.nanoTime();
            nanos.add((double) (now - before));
        } while (now - end < 0);
        return nanos.build();
    }
}

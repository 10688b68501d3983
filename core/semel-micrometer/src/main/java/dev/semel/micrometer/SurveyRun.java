package dev.semel.micrometer;

import dev.semel.internal.DaemonThreads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** One survey of the store, on a thread of its own, so that a reader can stop waiting for it. Thread-safe. */
final class SurveyRun<T> {
    private static final Duration MAX_AGE = Duration.ofSeconds(1);

    /** Much shorter than a scraper's usual timeout, so that the other meters are scraped while the store hangs. */
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final long deadline = System.nanoTime() + TIMEOUT.toNanos();
    private final CompletableFuture<T> result;
    private final CompletableFuture<Long> endedAt;

    SurveyRun(Supplier<T> survey) {
        result = CompletableFuture.supplyAsync(
                survey, task -> DaemonThreads.create("semel-survey", task).start());
        endedAt = result.handle((value, failure) -> System.nanoTime());
    }

    /** Returns a figure of the survey, or NaN if the survey has failed or is late. */
    double read(ToDoubleFunction<T> figure) {
        try {
            return figure.applyAsDouble(result.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS));
        } catch (ExecutionException | TimeoutException e) {
            return Double.NaN;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Double.NaN;
        }
    }

    boolean hasEnded() {
        return endedAt.isDone();
    }

    /** Returns whether the survey ended over a second ago or, if it is still running, became late by then. */
    boolean isStale() {
        return System.nanoTime() - endedAt.getNow(deadline) > MAX_AGE.toNanos();
    }
}

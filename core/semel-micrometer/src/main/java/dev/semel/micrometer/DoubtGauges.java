package dev.semel.micrometer;

import dev.semel.Records;
import dev.semel.Survey;
import dev.semel.internal.DaemonThreads;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The gauges of records in doubt. One survey serves all that are read together, and only one runs at a time. Without
 * an answer they read NaN: an old figure, or zero, would say that all is well.
 */
final class DoubtGauges implements MeterBinder {
    private static final Duration FRESH = Duration.ofSeconds(1);

    /** Well inside a scraper's usual timeout, so that a silent store does not take the other meters with it. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private record Figures(double count, double capped, double oldestSeconds, long takenAt) {}

    private record Round(CompletableFuture<Figures> figures, long deadline) {}

    private final Records records;
    private @Nullable Round round;

    DoubtGauges(Records records) {
        this.records = records;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("semel.in.doubt", () -> read(Figures::count))
                .description("Records in doubt in this namespace; a lower bound while the count is capped")
                .register(registry);
        Gauge.builder("semel.in.doubt.capped", () -> read(Figures::capped))
                .description("1 if some unfinished records were too many to count or could not be read, else 0")
                .register(registry);
        Gauge.builder("semel.in.doubt.oldest.age", () -> read(Figures::oldestSeconds))
                .description("How long the oldest record has been in doubt; 0 if none is")
                .baseUnit("seconds")
                .register(registry);
    }

    private double read(ToDoubleFunction<Figures> figure) {
        Round current = current();
        try {
            return figure.applyAsDouble(
                    current.figures().get(current.deadline() - System.nanoTime(), TimeUnit.NANOSECONDS));
        } catch (ExecutionException | TimeoutException e) {
            return Double.NaN;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Double.NaN;
        }
    }

    private synchronized Round current() {
        if (round == null || isStale(round)) {
            CompletableFuture<Figures> figures = CompletableFuture.supplyAsync(this::survey, DoubtGauges::onOwnThread)
                    .exceptionally(failure -> new Figures(Double.NaN, Double.NaN, Double.NaN, System.nanoTime()));
            round = new Round(figures, System.nanoTime() + PATIENCE.toNanos());
        }
        return round;
    }

    private static boolean isStale(Round round) {
        return round.figures().isDone()
                && System.nanoTime() - round.figures().join().takenAt() > FRESH.toNanos();
    }

    private Figures survey() {
        Survey survey = records.survey();
        double oldest = survey.oldestAge().map(age -> age.toMillis() / 1000.0).orElse(Double.NaN);
        return new Figures(survey.inDoubt().size(), survey.isComplete() ? 0 : 1, oldest, System.nanoTime());
    }

    private static void onOwnThread(Runnable task) {
        DaemonThreads.create("semel-survey", task).start();
    }
}

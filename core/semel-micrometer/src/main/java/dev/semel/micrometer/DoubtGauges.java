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
 * The gauges for records in doubt. Gauges that are read together share one survey, and only one survey runs at a time.
 * If the store does not answer they read NaN, because an old value or zero would hide the problem.
 */
final class DoubtGauges implements MeterBinder {
    private static final Duration MAX_AGE = Duration.ofSeconds(1);

    /** Much shorter than a scraper's usual timeout, so that the other meters are scraped while the store hangs. */
    private static final Duration SURVEY_TIMEOUT = Duration.ofSeconds(3);

    private record Readings(double count, double capped, double oldestSeconds, long takenAt) {}

    private record SurveyRun(CompletableFuture<Readings> readings, long deadline) {}

    private final Records records;
    private @Nullable SurveyRun run;

    DoubtGauges(Records records) {
        this.records = records;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("semel.in.doubt", () -> read(Readings::count))
                .description("Records in doubt in this namespace; a lower bound while the count is capped")
                .register(registry);
        Gauge.builder("semel.in.doubt.capped", () -> read(Readings::capped))
                .description("1 if some unfinished records were too many to count or could not be read, else 0")
                .register(registry);
        Gauge.builder("semel.in.doubt.oldest.age", () -> read(Readings::oldestSeconds))
                .description("How long the oldest record has been in doubt; 0 if none is")
                .baseUnit("seconds")
                .register(registry);
    }

    private double read(ToDoubleFunction<Readings> reading) {
        SurveyRun current = current();
        try {
            return reading.applyAsDouble(
                    current.readings().get(current.deadline() - System.nanoTime(), TimeUnit.NANOSECONDS));
        } catch (ExecutionException | TimeoutException e) {
            return Double.NaN;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Double.NaN;
        }
    }

    private synchronized SurveyRun current() {
        if (run == null || isStale(run)) {
            CompletableFuture<Readings> readings = CompletableFuture.supplyAsync(
                            this::survey,
                            task -> DaemonThreads.create("semel-survey", task).start())
                    .exceptionally(failure -> new Readings(Double.NaN, Double.NaN, Double.NaN, System.nanoTime()));
            run = new SurveyRun(readings, System.nanoTime() + SURVEY_TIMEOUT.toNanos());
        }
        return run;
    }

    private static boolean isStale(SurveyRun run) {
        return run.readings().isDone()
                && System.nanoTime() - run.readings().join().takenAt() > MAX_AGE.toNanos();
    }

    private Readings survey() {
        Survey survey = records.survey();
        double oldest = survey.oldestAge().map(age -> age.toMillis() / 1000.0).orElse(Double.NaN);
        return new Readings(survey.inDoubt().size(), survey.isComplete() ? 0 : 1, oldest, System.nanoTime());
    }
}

package dev.semel.micrometer;

import dev.semel.Records;
import dev.semel.Survey;
import dev.semel.WorkSurvey;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The gauges for records in doubt and for durable work. Gauges that are read together share one survey of each. The two
 * run side by side, so a scrape waits only once, and a slow one does not hide the other's figures. If the store does not
 * answer the gauges read NaN, because an old value or zero would hide the problem.
 */
final class StoreGauges implements MeterBinder {
    private static final int MAX_WORK_COUNTED = 10_000;

    /** The figures of a {@link Survey}, without its records. */
    private record Doubts(double count, double capped, double oldestSeconds) {}

    private record Surveys(SurveyRun<Doubts> doubts, SurveyRun<WorkSurvey> work) {}

    private final Records records;
    private @Nullable Surveys surveys;

    StoreGauges(Records records) {
        this.records = records;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("semel.in.doubt", doubts(Doubts::count))
                .description("Records in doubt in this namespace; a lower bound while the count is capped")
                .register(registry);
        Gauge.builder("semel.in.doubt.capped", doubts(Doubts::capped))
                .description("1 if some unfinished records were too many to count or could not be read, else 0")
                .register(registry);
        Gauge.builder("semel.in.doubt.oldest.age", doubts(Doubts::oldestSeconds))
                .description("How long the oldest record has been in doubt; 0 if none is")
                .baseUnit("seconds")
                .register(registry);

        bindCount(registry, "due", WorkSurvey::due, "Durable work that waits only for a node");
        bindCount(registry, "parked", WorkSurvey::parked, "Durable work that waits for an operator");
        bindCount(registry, "undoing", WorkSurvey::undoing, "Durable work whose undo has not ended");
        Gauge.builder(
                        "semel.work.due.oldest.age",
                        work(survey -> seconds(survey.due().oldestAge())))
                .description("How long the oldest durable work has been due; 0 if none is")
                .baseUnit("seconds")
                .register(registry);
        Gauge.builder(
                        "semel.work.undoing.oldest.age",
                        work(survey -> seconds(survey.undoing().oldestAge())))
                .description(
                        "The time since the first call of the oldest work whose undo has not ended; 0 if there is none")
                .baseUnit("seconds")
                .register(registry);
    }

    private void bindCount(
            MeterRegistry registry, String name, Function<WorkSurvey, WorkSurvey.Group> group, String description) {
        Gauge.builder("semel.work." + name, work(survey -> count(group.apply(survey))))
                .description(description + ", in this namespace; a lower bound while the count is capped")
                .register(registry);
        Gauge.builder("semel.work.capped", work(survey -> group.apply(survey).isComplete() ? 0 : 1))
                .description("1 if records that may belong to this count were too many or could not be read, else 0")
                .tag("count", name)
                .register(registry);
    }

    private Supplier<Number> doubts(ToDoubleFunction<Doubts> figure) {
        return () -> current().doubts().read(figure);
    }

    private Supplier<Number> work(ToDoubleFunction<WorkSurvey> figure) {
        return () -> current().work().read(figure);
    }

    /** A survey that still runs is not started again, so a silent store is not asked more and more. */
    private synchronized Surveys current() {
        Surveys last = surveys;
        if (last != null && !(last.doubts().isStale() && last.work().isStale())) {
            return last;
        }
        surveys = new Surveys(
                last == null || last.doubts().hasEnded() ? new SurveyRun<>(this::surveyDoubts) : last.doubts(),
                last == null || last.work().hasEnded()
                        ? new SurveyRun<>(() -> records.surveyWork(MAX_WORK_COUNTED))
                        : last.work());
        return surveys;
    }

    private Doubts surveyDoubts() {
        Survey survey = records.survey();
        return new Doubts(survey.inDoubt().size(), survey.isComplete() ? 0 : 1, seconds(survey.oldestAge()));
    }

    /** "None found, and there may be more" must not read as zero. */
    private static double count(WorkSurvey.Group group) {
        return group.count() == 0 && !group.isComplete() ? Double.NaN : group.count();
    }

    private static double seconds(Optional<Duration> age) {
        return age.map(known -> known.toMillis() / 1000.0).orElse(Double.NaN);
    }
}

package dev.semel.micrometer;

import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Resolution.Kind;
import dev.semel.Semel;
import dev.semel.internal.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/**
 * Measures one {@link Semel}. Give it to the builder as a listener, then {@link #watch} the result:
 *
 * <pre>{@code
 * SemelMeters meters = SemelMeters.create(registry);
 * Semel semel = Semel.builder(store).listener(meters).build();
 * meters.watch(semel);
 * }</pre>
 *
 * <p>No tag holds a key, a caller or a path. Counters are registered at zero before their first event, so that an
 * alert on their increase sees that event. Thread-safe.
 */
public final class SemelMeters implements Listener {
    private static final Duration[] LATENCY_BUCKETS = LongStream.of(1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 3_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final OutcomeCounters calls;
    private final OutcomeCounters backgroundAttempts;
    private final Counter parkings;
    private final Counter conflicts;
    private final Map<String, StoreMeters> store = new ConcurrentHashMap<>();

    private record StoreMeters(Timer latency, Counter failures) {}

    private SemelMeters(MeterRegistry registry) {
        this.registry = registry;
        calls = OutcomeCounters.ofCalls(registry);
        backgroundAttempts = OutcomeCounters.ofBackgroundAttempts(registry);
        parkings = Counter.builder("semel.work.parkings")
                .description("Times that this node has parked durable work")
                .register(registry);
        conflicts = Counter.builder("semel.conflicts")
                .description("Attempts that ended after being superseded, whose effect may have happened twice")
                .register(registry);
        List.of(Kind.HAPPENED, Kind.REJECTED, Kind.NOT_HAPPENED).forEach(this::resolutions);
        List.of("claim", "replace", "remove", "read").forEach(this::storeMeters);
    }

    /** Registers the counters and timers. Use a registry for only one Semel. */
    public static SemelMeters create(MeterRegistry registry) {
        return new SemelMeters(Objects.requireNonNull(registry, "registry"));
    }

    /**
     * Registers the gauges for the records in doubt and the durable work in {@code semel}'s namespace. Reading a gauge {@linkplain
     * dev.semel.Records#survey surveys} the store, at most once a second, and blocks for up to 3 seconds. The gauges
     * read NaN when the store does not answer.
     */
    public void watch(Semel semel) {
        new StoreGauges(semel.records()).bindTo(registry);
    }

    /** Registers an operation's counters at zero now. Otherwise they appear at its first call. */
    public void expect(String operation) {
        calls.of(operation);
    }

    @Override
    public boolean mayBlock() {
        return false;
    }

    @Override
    public void called(String operation, Outcome<?> outcome) {
        calls.count(operation, outcome);
    }

    @Override
    public void ranInBackground(String operation, Outcome<?> outcome) {
        backgroundAttempts.count(operation, outcome);
    }

    @Override
    public void parked(String operation, String key) {
        parkings.increment();
    }

    @Override
    public void conflict(String operation, String key) {
        conflicts.increment();
    }

    @Override
    public void resolved(RecordInfo record, Kind kind, String source) {
        resolutions(kind).increment();
    }

    @Override
    public void storeAnswered(String request, Duration took, boolean failed) {
        StoreMeters meters = storeMeters(request);
        meters.latency().record(took);
        if (failed) {
            meters.failures().increment();
        }
    }

    private Counter resolutions(Kind kind) {
        return Counter.builder("semel.resolutions")
                .description("Doubts settled by a resolver or a person")
                .tag("outcome", Text.kebabCase(kind))
                .register(registry);
    }

    private StoreMeters storeMeters(String request) {
        return store.computeIfAbsent(
                request,
                name -> new StoreMeters(
                        Timer.builder("semel.store.latency")
                                .description("How long the store took to answer or fail a request about one record")
                                .tag("request", name)
                                .serviceLevelObjectives(LATENCY_BUCKETS)
                                .register(registry),
                        Counter.builder("semel.store.failures")
                                .description("Requests about one record that the store failed")
                                .tag("request", name)
                                .register(registry)));
    }
}

package dev.semel.internal.sweep;

import dev.semel.internal.call.Effect;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.doubt.ResolverQueue;
import dev.semel.internal.durable.DurableDefinition;
import dev.semel.internal.durable.DurableWorkers;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.PeriodicTask;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.internal.runtime.Scheduler;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** What a Semel does by itself: it finishes durable work, asks resolvers about doubts, deletes old records, and reports timings. */
public final class BackgroundTasks {
    private static final Duration MAX_SCAN_INTERVAL = Duration.ofSeconds(1);
    private static final Duration TIMINGS_INTERVAL = Duration.ofSeconds(1);

    private final Engine engine;
    private final Map<String, ResolverQueue> resolverQueues = new ConcurrentHashMap<>();
    private final List<ResolverQueue> partialQueues = new CopyOnWriteArrayList<>();
    private final DurableWorkers workers;
    private final PeriodicTask queueScan;
    private final List<PeriodicTask> tasks;

    public BackgroundTasks(Engine engine, Duration sweepInterval, int durableThreads) {
        this.engine = engine;
        Scheduler scheduler = engine.scheduler();
        workers = new DurableWorkers(engine, durableThreads);
        queueScan = new PeriodicTask(
                "scan for durable work",
                scheduler,
                Collections.min(List.of(sweepInterval, MAX_SCAN_INTERVAL)),
                workers::scan);
        Sweep sweep = new Sweep(engine, List.of(this::deleteIfObsolete, this::offer));
        tasks = List.of(
                new PeriodicTask("sweep of records in doubt", scheduler, sweepInterval, sweep::round),
                new PeriodicTask(
                        "purge of expired records", scheduler, sweepInterval, new RecordScanner(engine)::purge),
                new PeriodicTask(
                        "report of the store's timings", scheduler, TIMINGS_INTERVAL, engine.events()::reportTimings));
    }

    public void start() {
        tasks.forEach(PeriodicTask::start);
    }

    public void stop() {
        tasks.forEach(PeriodicTask::stop);
        queueScan.stop();
    }

    public DurableWorkers workers() {
        return workers;
    }

    /** Makes the sweep ask the operation's resolvers, if it has any. */
    public void add(OperationDefinition<?> operation) {
        if (operation.leasing().effects().values().stream().anyMatch(Effect::hasResolver)) {
            resolverQueues.put(operation.name(), new ResolverQueue(operation, record -> true));
        }
    }

    /** Makes the sweep ask the operation's resolver about some of its records, until the returned action is run. */
    public Runnable add(OperationDefinition<?> operation, Predicate<DecodedRecord> wanted) {
        AtomicBoolean stopped = new AtomicBoolean();
        // A gateway and a filter have one operation name, but only the gateway has a work time.
        Predicate<DecodedRecord> own = record -> operation.owns(record)
                && record.request().workTime().isZero()
                        == operation.leasing().workTime().isZero();
        ResolverQueue queue =
                new ResolverQueue(operation, record -> !stopped.get() && own.test(record) && wanted.test(record));
        partialQueues.add(queue);
        return () -> {
            stopped.set(true);
            partialQueues.remove(queue);
        };
    }

    /** Starts to finish the records of a durable operation. The queue is scanned only once there is one. */
    public void add(DurableDefinition<?, ?> definition) {
        if (workers.add(definition) == 1) {
            queueScan.start();
        }
    }

    private void deleteIfObsolete(DecodedRecord listed) {
        if (StateMachine.isObsolete(listed)) {
            engine.store()
                    .await(engine.store().remove(listed.id(), listed.stored().stamp()));
        }
    }

    /** Asks about a record, or works on it, if that is due. It never blocks. */
    public void offer(DecodedRecord listed) {
        workers.offer(listed);
        ResolverQueue queue = resolverQueues.get(listed.request().operation());
        if (queue != null) {
            queue.offer(listed);
        }
        partialQueues.forEach(partial -> partial.offer(listed));
    }
}

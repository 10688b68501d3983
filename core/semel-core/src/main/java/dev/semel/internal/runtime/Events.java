package dev.semel.internal.runtime;

import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.internal.Text;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordData;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts what is worth knowing, and tells the listeners. */
public final class Events {
    public static final Logger LOG = LoggerFactory.getLogger(Semel.class);

    private static final int MAX_WAITING_TIMINGS = 65_536;

    private record Timing(String request, Duration took, boolean failed) {}

    /** The store's threads must not run a listener, so timings wait here for the thread of a call or of a chore. */
    private final BlockingQueue<Timing> timings = new LinkedBlockingQueue<>(MAX_WAITING_TIMINGS);

    private final List<Listener> listeners;
    private final boolean mayBlock;
    private final LongAdder conflicts = new LongAdder();

    public Events(List<Listener> listeners) {
        this.listeners = List.copyOf(listeners);
        this.mayBlock = listeners.stream().anyMatch(Listener::mayBlock);
    }

    public boolean mayBlock() {
        return mayBlock;
    }

    public void called(String operation, Outcome<?> outcome) {
        reportTimings();
        tell(listener -> listener.called(operation, outcome));
    }

    public void fellIntoDoubt(LeaseHolder hold) {
        RecordData contents = hold.contents();
        LOG.warn(
                "Record {} of operation {} is in doubt: {}",
                PrintedId.of(hold.id(), contents),
                Text.quote(contents.request().operation()),
                Text.escape(contents.progress().cause()));
    }

    public void conflict(LeaseHolder hold) {
        String operation = hold.contents().request().operation();
        conflicts.increment();
        LOG.error(
                "Conflict: an attempt at record {} of operation {} ended after it had been superseded, so its ending"
                        + " was not stored. Check that the effect did not happen twice",
                PrintedId.of(hold.id(), hold.contents()),
                Text.quote(operation));
        tell(listener -> listener.conflict(operation, PrintedId.keyOf(hold.id())));
    }

    public void resolved(RecordInfo record, Resolution<?> resolution, String source) {
        LOG.info(
                "Resolved record {} of operation {}: {} (source: {})",
                record.id(),
                Text.quote(record.operation()),
                resolution,
                Text.escape(source));
        tell(listener -> listener.resolved(record, resolution.kind(), source));
    }

    public void abandoned(RecordInfo record, String source) {
        LOG.info(
                "Abandoned record {} of operation {} (source: {})",
                record.id(),
                Text.quote(record.operation()),
                Text.escape(source));
    }

    /** Empty without a listener, so that requests are not timed for nobody. */
    public Optional<StoreClient.Timings> timings() {
        StoreClient.Timings keep = (request, took, failed) -> timings.offer(new Timing(request, took, failed));
        return listeners.isEmpty() ? Optional.empty() : Optional.of(keep);
    }

    /** Tells the listeners of the timings that are waiting now. */
    public void reportTimings() {
        for (int left = timings.size(); left > 0; left--) {
            Timing timing = timings.poll();
            if (timing == null) {
                return;
            }
            tell(listener -> listener.storeAnswered(timing.request(), timing.took(), timing.failed()));
        }
    }

    public long conflicts() {
        return conflicts.sum();
    }

    private void tell(Consumer<Listener> event) {
        for (Listener listener : listeners) {
            try {
                event.accept(listener);
            } catch (RuntimeException e) {
                LOG.warn("A listener threw, and was ignored", e);
            }
        }
    }
}

package dev.semel.internal.runtime;

import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.internal.LogLimit;
import dev.semel.internal.Text;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordData;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts the engine's events, and passes them to the listeners. */
public final class Events {
    public static final Logger LOG = LoggerFactory.getLogger("dev.semel.Semel");

    private static final int MAX_WAITING_TIMINGS = 65_536;

    private record Timing(String request, Duration took, boolean failed) {}

    /** The store's threads must not run a listener, so timings wait here for the thread of a call or of a background task. */
    private final BlockingQueue<Timing> timings = new LinkedBlockingQueue<>(MAX_WAITING_TIMINGS);

    private final List<Listener> listeners;
    private final Function<DecodedRecord, RecordInfo> describe;
    private final boolean mayBlock;
    private final LongAdder conflicts = new LongAdder();
    private final LogLimit unreadableLines = new LogLimit(1);

    public Events(List<Listener> listeners, Function<DecodedRecord, RecordInfo> describe) {
        this.describe = describe;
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

    /** Every scan meets the same records again, so this is not logged each time. */
    void leftOutOfListing(int records, String why) {
        if (unreadableLines.allows()) {
            LOG.warn("Left {} records out of a listing. {}", records, why);
        }
    }

    public void fellIntoDoubt(RecordId id, RecordData data) {
        LOG.warn(
                "Record {} of operation {} is in doubt: {}",
                PrintedId.of(id, data),
                Text.quote(data.request().operation()),
                Text.escape(data.progress().cause()));
    }

    public void conflict(RecordId id, RecordData data) {
        String operation = data.request().operation();
        conflicts.increment();
        LOG.error(
                "Conflict: an attempt at record {} of operation {} ended after it had been superseded, so its outcome"
                        + " was not stored. Check that the effect did not happen twice",
                PrintedId.of(id, data),
                Text.quote(operation));
        tell(listener -> listener.conflict(operation, PrintedId.keyOf(id)));
    }

    public void resolved(DecodedRecord record, Resolution.Kind kind, String words, String source) {
        LOG.info(
                "Resolved record {} of operation {}: {} (source: {})",
                record.printedId(),
                Text.quote(record.request().operation()),
                words,
                Text.escape(source));
        tell(listener -> listener.resolved(describe.apply(record), kind, source));
    }

    /** Logs an operator's change. {@code action} says what they did, such as "Abandoned". */
    public void changed(String action, DecodedRecord record, String source) {
        LOG.info(
                "{} record {} of operation {} (source: {})",
                action,
                record.printedId(),
                Text.quote(record.request().operation()),
                Text.escape(source));
    }

    /** Logs what an attempt at durable work threw, since no caller may be there to see it. */
    public void attemptFailed(RecordId id, RecordData data, Throwable failure) {
        LOG.warn(
                "Attempt {} at record {} of operation {} failed",
                Math.max(1, data.progress().durable().attempts()),
                PrintedId.of(id, data),
                Text.quote(data.request().operation()),
                failure);
    }

    public void parked(RecordId id, RecordData data) {
        String operation = data.request().operation();
        LOG.error(
                "Record {} of operation {} is parked, and waits for an operator to resume, undo or abandon it: {}",
                PrintedId.of(id, data),
                Text.quote(operation),
                Text.escape(data.progress().cause()));
        tell(listener -> listener.parked(operation, PrintedId.keyOf(id)));
    }

    public void ranInBackground(String operation, Outcome<?> outcome) {
        tell(listener -> listener.ranInBackground(operation, outcome));
    }

    boolean hasListeners() {
        return !listeners.isEmpty();
    }

    void storeAnswered(String request, Duration took, boolean failed) {
        timings.offer(new Timing(request, took, failed));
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

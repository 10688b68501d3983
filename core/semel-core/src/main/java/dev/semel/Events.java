package dev.semel;

import dev.semel.internal.Contents;
import dev.semel.internal.Hold;
import dev.semel.internal.Node;
import dev.semel.internal.PrintedId;
import dev.semel.internal.Text;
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
final class Events {
    static final Logger LOG = LoggerFactory.getLogger(Semel.class);

    private static final int MAX_WAITING_TIMINGS = 65_536;

    private record Timing(String request, Duration took, boolean failed) {}

    /** The store's threads must not run a listener, so timings wait here for the thread of a call or of a chore. */
    private final BlockingQueue<Timing> timings = new LinkedBlockingQueue<>(MAX_WAITING_TIMINGS);

    private final List<Listener> listeners;
    private final boolean mayBlock;
    private final LongAdder conflicts = new LongAdder();

    Events(List<Listener> listeners) {
        this.listeners = List.copyOf(listeners);
        this.mayBlock = listeners.stream().anyMatch(Listener::mayBlock);
    }

    boolean mayBlock() {
        return mayBlock;
    }

    void called(String operation, Outcome<?> outcome) {
        reportTimings();
        tell(listener -> listener.called(operation, outcome));
    }

    void fellIntoDoubt(Hold hold) {
        Contents contents = hold.contents();
        LOG.warn(
                "Record {} of operation {} is in doubt: {}",
                PrintedId.of(hold.id(), contents),
                Text.quote(contents.request().operation()),
                Text.escape(contents.progress().cause()));
    }

    void conflict(Hold hold) {
        String operation = hold.contents().request().operation();
        conflicts.increment();
        LOG.error(
                "Conflict: an attempt at record {} of operation {} ended after it had been superseded, so its ending"
                        + " was not stored. Check that the effect did not happen twice",
                PrintedId.of(hold.id(), hold.contents()),
                Text.quote(operation));
        tell(listener -> listener.conflict(operation, PrintedId.keyOf(hold.id())));
    }

    void resolved(RecordInfo record, Resolution<?> resolution, String source) {
        LOG.info(
                "Resolved record {} of operation {}: {} (source: {})",
                record.id(),
                Text.quote(record.operation()),
                resolution,
                Text.escape(source));
        tell(listener -> listener.resolved(record, resolution.kind(), source));
    }

    void abandoned(RecordInfo record, String source) {
        LOG.info(
                "Abandoned record {} of operation {} (source: {})",
                record.id(),
                Text.quote(record.operation()),
                Text.escape(source));
    }

    /** Empty without a listener, so that requests are not timed for nobody. */
    Optional<Node.Timings> timings() {
        Node.Timings keep = (request, took, failed) -> timings.offer(new Timing(request, took, failed));
        return listeners.isEmpty() ? Optional.empty() : Optional.of(keep);
    }

    /** Tells the listeners of the timings that are waiting now. */
    void reportTimings() {
        for (int left = timings.size(); left > 0; left--) {
            Timing timing = timings.poll();
            if (timing == null) {
                return;
            }
            tell(listener -> listener.storeAnswered(timing.request(), timing.took(), timing.failed()));
        }
    }

    long conflicts() {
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

package dev.semel.gateway.internal;

import dev.semel.http.internal.message.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Logs warnings that an outage can cause for every request. Each event gets a few lines in a period, and then one line
 * that counts the rest. So a frequent event neither fills the disk nor hides another. Thread-safe.
 */
public final class ThrottledWarnings {
    public static final int LINES_IN_A_PERIOD = 5;

    private static final long PERIOD_SECONDS = 10;

    private final Executor periodTimer;
    private final Map<String, Long> counts = new HashMap<>();

    public ThrottledWarnings() {
        this(CompletableFuture.delayedExecutor(PERIOD_SECONDS, TimeUnit.SECONDS));
    }

    public ThrottledWarnings(Executor periodTimer) {
        this.periodTimer = periodTimer;
    }

    /** Warns of an event, which is one of a few fixed texts. Whatever varies belongs in the detail. */
    public void warn(Request request, String event, String detail) {
        if (count(event)) {
            GatewayLog.LOG.warn("{}: {}: {}", GatewayLog.escape(request.toString()), event, GatewayLog.escape(detail));
        }
    }

    /** Warns without escaping or cutting the detail, which must be printable ASCII of a limited length. */
    public void warnInFull(Request request, String event, String detail) {
        if (count(event)) {
            GatewayLog.LOG.warn("{}: {}: {}", GatewayLog.escape(request.toString()), event, detail);
        }
    }

    public void warn(String event, String detail) {
        if (count(event)) {
            GatewayLog.LOG.warn("{}: {}", event, GatewayLog.escape(detail));
        }
    }

    /** Ends every period now, so that no count is lost at a shutdown. */
    public synchronized void flush() {
        List.copyOf(counts.keySet()).forEach(this::endPeriod);
    }

    /** Counts the event, and returns whether it may be logged. */
    private synchronized boolean count(String event) {
        long count = counts.merge(event, 1L, Long::sum);
        if (count == 1) {
            periodTimer.execute(() -> endPeriod(event));
        }
        return count <= LINES_IN_A_PERIOD;
    }

    private synchronized void endPeriod(String event) {
        Long count = counts.remove(event);
        if (count != null && count > LINES_IN_A_PERIOD) {
            GatewayLog.LOG.warn("{} more within {} s: {}", count - LINES_IN_A_PERIOD, PERIOD_SECONDS, event);
        }
    }
}

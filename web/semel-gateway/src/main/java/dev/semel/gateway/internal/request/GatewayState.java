package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.ConnectionSlots;
import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.http.internal.limit.MemoryBudget;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What all event loops of one gateway share.
 *
 * @param requests counts the requests that a shutdown gives the drain timeout
 * @param calls counts the protected requests whose records are unsettled, which a shutdown waits for
 */
public record GatewayState(
        MemoryBudget budget,
        ConnectionSlots connections,
        InFlightCounter requests,
        InFlightCounter calls,
        AtomicBoolean draining,
        RefusalCounts refusals,
        ThrottledWarnings warnings) {

    public GatewayState(MemoryBudget budget, int maxConnections) {
        this(
                budget,
                new ConnectionSlots(maxConnections),
                new InFlightCounter(),
                new InFlightCounter(),
                new AtomicBoolean(),
                new RefusalCounts(),
                new ThrottledWarnings());
    }
}

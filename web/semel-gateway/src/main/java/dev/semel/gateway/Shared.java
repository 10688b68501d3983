package dev.semel.gateway;

import dev.semel.gateway.internal.ConnectionSlots;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What all event loops of one gateway share.
 *
 * @param requests counts the requests that a shutdown gives the drain timeout
 * @param calls counts the protected requests whose records are unsettled, which a shutdown waits for
 */
record Shared(
        Budget budget,
        ConnectionSlots connections,
        Gate requests,
        Gate calls,
        AtomicBoolean draining,
        Refusals refusals,
        Warnings warnings) {

    Shared(Budget budget, int maxConnections) {
        this(
                budget,
                new ConnectionSlots(maxConnections),
                new Gate(),
                new Gate(),
                new AtomicBoolean(),
                new Refusals(),
                new Warnings());
    }
}

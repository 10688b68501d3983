package dev.semel.gateway;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What all event loops of one gateway share.
 *
 * @param requests counts the requests that a shutdown gives the drain timeout
 * @param calls counts the protected requests whose records are unsettled, which a shutdown waits for
 */
record Shared(
        Budget budget,
        Semaphore connections,
        Gate requests,
        Gate calls,
        AtomicBoolean draining,
        Refusals refusals,
        Warnings warnings) {

    Shared(Budget budget, int maxConnections) {
        this(
                budget,
                new Semaphore(maxConnections),
                new Gate(),
                new Gate(),
                new AtomicBoolean(),
                new Refusals(),
                new Warnings());
    }
}

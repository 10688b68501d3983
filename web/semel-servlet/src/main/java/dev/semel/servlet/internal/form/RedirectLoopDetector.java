package dev.semel.servlet.internal.form;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Logs the cause of the redirect loop that follows when a proxy drops the {@link PageId}. Thread-safe. */
final class RedirectLoopDetector {
    /** Fewer than the 20 after which a browser gives up. */
    private static final int MAX_UNFOLLOWED = 15;

    private final Consumer<String> log;
    private final AtomicInteger unfollowed = new AtomicInteger();
    private volatile boolean idsArrive;

    RedirectLoopDetector(Consumer<String> log) {
        this.log = log;
    }

    void sent() {
        if (!idsArrive && unfollowed.incrementAndGet() == MAX_UNFOLLOWED) {
            log.accept(MAX_UNFOLLOWED + " visits to pages with forms were redirected, and none came back with the"
                    + " query parameter " + PageId.PARAMETER + ". If browsers report too many redirects, make the"
                    + " proxy or CDN in front pass that parameter on");
        }
    }

    void followed() {
        if (!idsArrive) {
            idsArrive = true;
        }
    }
}

package dev.semel.servlet.internal.form;

import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Response;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The pages that wait on this node for a browser to follow their redirect. Sending such a page, rather than rendering
 * it again, keeps what can be shown only once, such as a flash message. A page that is not found here is rendered
 * again, with the same tokens. Thread-safe.
 */
final class RenderedPages {
    static final int MAX_PAGES = 1_000;

    private static final Duration MAX_WAIT = Duration.ofSeconds(30);

    /** A page is for one user, at one path. */
    record Key(PageId id, String user, String path) {}

    private record PendingPage(CompletableFuture<Optional<Response>> page, MemoryBudget.Share share, long deadline) {}

    private final MemoryBudget budget;
    private final Map<Key, PendingPage> entries = new LinkedHashMap<>();
    private volatile boolean empty = true;

    RenderedPages(MemoryBudget budget) {
        this.budget = budget;
    }

    /** Registers a page that is still being rendered, because the browser may ask for it before it is finished. */
    synchronized void expect(Key key) {
        entries.put(
                key,
                new PendingPage(new CompletableFuture<>(), budget.forCache(), System.nanoTime() + MAX_WAIT.toNanos()));
        empty = false;
        dropExpired();
    }

    /** Keeps a registered page, if it was finished and the budget has room. */
    synchronized void finish(Key key, Optional<Response> page) {
        PendingPage entry = entries.get(key);
        if (entry != null) {
            entry.page()
                    .complete(page.filter(it -> entry.share().growTo(it.body().size())));
        }
    }

    /** Waits for a page to be finished, removes it and returns it. */
    Optional<Response> take(Key key) {
        PendingPage entry;
        synchronized (this) {
            entry = entries.get(key);
        }
        if (entry == null) {
            return Optional.empty();
        }
        Optional<Response> page = entry.page()
                .completeOnTimeout(Optional.empty(), entry.deadline() - System.nanoTime(), TimeUnit.NANOSECONDS)
                .join();
        synchronized (this) {
            entry.share().release();
            return entries.remove(key) == null ? Optional.empty() : page;
        }
    }

    /** Drops the pages that no browser has asked for in time. */
    void dropExpired() {
        if (empty) {
            return;
        }
        synchronized (this) {
            for (Iterator<PendingPage> oldest = entries.values().iterator(); oldest.hasNext(); ) {
                PendingPage entry = oldest.next();
                if (entries.size() <= MAX_PAGES && entry.deadline() - System.nanoTime() > 0) {
                    break;
                }
                oldest.remove();
                entry.page().complete(Optional.empty());
                entry.share().release();
            }
            empty = entries.isEmpty();
        }
    }
}

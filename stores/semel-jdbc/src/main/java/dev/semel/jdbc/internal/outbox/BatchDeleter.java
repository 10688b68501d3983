package dev.semel.jdbc.internal.outbox;

import dev.semel.internal.DaemonThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Deletes sent rows on a thread of its own, one batch at a time and in order. Deleting is the slowest part of a relay's
 * work, so the rest is done meanwhile. Used by one thread.
 */
final class BatchDeleter {
    private final OutboxTable table;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(DaemonThreads.named("semel-outbox-deleter"));

    /** Survives a failure of the database, so that a database that refuses deletes does not cause endless copies. */
    private final List<Long> sent = new ArrayList<>();

    private @Nullable Future<?> running;
    /** How many of the first sent rows the running statement deletes. */
    private int deleting;

    BatchDeleter(OutboxTable table) {
        this.table = table;
    }

    /** Returns the rows that were sent, and may still be in the table. */
    List<Long> undeleted() {
        return List.copyOf(sent);
    }

    /** Waits until the earlier rows are deleted, and starts to delete these. If it throws, it still remembers both. */
    void startAfterEarlier(List<Long> seqs) throws InterruptedException {
        sent.addAll(seqs);
        awaitRunning();
        if (!sent.isEmpty()) {
            List<Long> rows = undeleted();
            deleting = rows.size();
            running = thread.submit(() -> table.call("Could not delete sent messages", connection -> {
                table.queue.delete(connection, rows);
                return true;
            }));
        }
    }

    /** Deletes these rows and all earlier ones before it returns. */
    void deleteNow(List<Long> seqs) throws InterruptedException {
        startAfterEarlier(seqs);
        awaitRunning();
    }

    /** Deletes the rows that a failure has left, if there are any. */
    void catchUp() throws InterruptedException {
        if (running == null) {
            deleteNow(List.of());
        }
    }

    void close() {
        thread.shutdownNow();
    }

    private void awaitRunning() throws InterruptedException {
        if (running == null) {
            return;
        }
        try {
            running.get();
            sent.subList(0, deleting).clear();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } finally {
            running = null;
        }
    }
}

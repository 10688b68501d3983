package dev.semel.gateway.internal.admin;

import dev.semel.internal.DaemonThreads;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Runs blocking tasks, with a short queue. Vert.x's own worker pool has an unbounded queue. */
final class WorkerPool {
    private static final int MAX_QUEUED = 16;

    private final ExecutorService threads;

    WorkerPool(String name, int count) {
        threads = new ThreadPoolExecutor(
                count, count, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_QUEUED), DaemonThreads.named(name));
    }

    /** Runs the task on the pool. The future completes on the caller's event loop. */
    Future<AdminResponse> run(Supplier<AdminResponse> task) {
        try {
            return Future.fromCompletionStage(
                    CompletableFuture.supplyAsync(() -> responseOf(task), threads), Vertx.currentContext());
        } catch (RejectedExecutionException e) {
            return Future.failedFuture(
                    new AdminRequestException(503, "The admin port is busy, and did nothing. Try again"));
        }
    }

    private static AdminResponse responseOf(Supplier<AdminResponse> task) {
        try {
            return task.get();
        } catch (RuntimeException e) {
            return AdminResponse.error(e);
        }
    }

    void close() {
        threads.shutdownNow();
    }
}

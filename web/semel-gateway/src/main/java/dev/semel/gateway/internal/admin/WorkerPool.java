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

/** Threads for what blocks, behind a short queue. Vert.x's own workers queue without limit. */
final class WorkerPool {
    private static final int MOST_WAITING = 16;

    private final ExecutorService threads;

    WorkerPool(String name, int count) {
        threads = new ThreadPoolExecutor(
                count, count, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MOST_WAITING), DaemonThreads.named(name));
    }

    /** The future ends on the calling event loop. */
    Future<AdminResponse> run(Supplier<AdminResponse> task) {
        try {
            return Future.fromCompletionStage(
                    CompletableFuture.supplyAsync(() -> answerOf(task), threads), Vertx.currentContext());
        } catch (RejectedExecutionException e) {
            return Future.failedFuture(
                    new AdminRequestException(503, "The admin port is busy, and did nothing. Try again"));
        }
    }

    private static AdminResponse answerOf(Supplier<AdminResponse> task) {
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

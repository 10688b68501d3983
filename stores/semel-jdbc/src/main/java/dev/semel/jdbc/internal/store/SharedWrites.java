package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.batch.RequestWorker;
import dev.semel.jdbc.internal.batch.StoreRequest.Purpose;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Lets writes of one kind share a statement and its commit. A write joins the group that is waiting for the worker, so
 * none is delayed to find company. A group is one request, and times out or fails as a whole. Thread-safe.
 *
 * @param <W> a write
 * @param <R> its answer
 */
final class SharedWrites<W, R> {
    static final int MAX_GROUP = 32;

    /** How the writes are made. */
    interface Statements<W, R> {
        boolean canShare(W one, W other);

        /** Answers each write that it has dealt with. The others must be unapplied, and are then sent alone. */
        Map<W, R> together(Connection connection, List<W> writes) throws SQLException;

        R alone(Connection connection, W write) throws SQLException;
    }

    private final RequestWorker worker;
    private final Purpose purpose;
    private final Statements<W, R> statements;

    /** The group that writes may join. Guarded by this. */
    private @Nullable Group open;

    SharedWrites(RequestWorker worker, Purpose purpose, Statements<W, R> statements) {
        this.worker = worker;
        this.purpose = purpose;
        this.statements = statements;
    }

    CompletionStage<R> submit(W write) {
        Group group = join(write);
        return group.answers.thenCompose(answers -> answers.containsKey(write)
                ? CompletableFuture.completedFuture(answers.get(write))
                : worker.submit(purpose, connection -> statements.alone(connection, write)));
    }

    private Group join(W write) {
        Group group = new Group();
        synchronized (this) {
            if (open != null && open.accepts(write)) {
                open.writes.add(write);
                return open;
            }
            group.writes.add(write);
            open = group;
        }
        worker.submit(purpose, group::send).whenComplete(group::end);
        return group;
    }

    private synchronized void close(Group group) {
        if (open == group) {
            open = null;
        }
    }

    private final class Group {
        private final List<W> writes = new ArrayList<>();
        private final CompletableFuture<Map<W, R>> answers = new CompletableFuture<>();
        private volatile boolean sent;

        boolean accepts(W write) {
            return writes.size() < MAX_GROUP && writes.stream().allMatch(other -> statements.canShare(write, other));
        }

        Map<W, R> send(Connection connection) throws SQLException {
            close(this);
            if (writes.size() == 1) {
                return Map.of(writes.get(0), statements.alone(connection, writes.get(0)));
            }
            if (sent) {
                // The worker sends it again because it met a lock. One locked row must not hold up the others.
                return Map.of();
            }
            sent = true;
            return statements.together(connection, writes);
        }

        void end(Map<W, R> result, @Nullable Throwable failure) {
            close(this);
            if (failure == null) {
                answers.complete(result);
            } else {
                answers.completeExceptionally(failure);
            }
        }
    }
}

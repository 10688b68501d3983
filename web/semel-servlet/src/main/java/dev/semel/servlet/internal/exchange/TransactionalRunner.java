package dev.semel.servlet.internal.exchange;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Semel;
import dev.semel.TransactionBoundary;
import dev.semel.TransactionalOperation;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.control.RecordAccess;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.HandlerReport;
import dev.semel.servlet.internal.container.FilterLog;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs a handler in a transaction, with which its response commits. */
final class TransactionalRunner implements HandlerRunner {
    private static final long PAUSE_MILLIS = 50;

    private final TransactionalOperation<StoredResponse> operation;
    private final Duration maxWait;
    private final @Nullable TransactionBoundary boundary;

    TransactionalRunner(Semel semel, RouteOptions options, Duration retention, @Nullable TransactionBoundary boundary) {
        this.maxWait = options.maxWait();
        this.boundary = boundary;
        this.operation = StoredResponse.transactional(semel, options.rules())
                .retention(retention)
                .waitFor(boundary == null ? maxWait : Duration.ZERO)
                .build();
    }

    @Override
    public Optional<StoredResponse> run(Call call, ProtectedExchange exchange) throws IOException, ServletException {
        TransactionalRun run = new TransactionalRun(call, exchange);
        Outcome<StoredResponse> outcome =
                boundary == null ? operation.tryRun(call, run::handle) : runWaitingBetweenTransactions(boundary, run);
        if (outcome instanceof Outcome.Failed<StoredResponse> failed) {
            run.failed(failed);
        } else if (run.started) {
            exchange.send(true);
        } else {
            return HandlerRunner.replayOf(outcome);
        }
        return Optional.empty();
    }

    @Override
    public RecordAccess records() {
        return RecordAccess.blocking(operation);
    }

    /** Waits for the first request between transactions, because waiting in one would exhaust the connection pool. */
    private Outcome<StoredResponse> runWaitingBetweenTransactions(TransactionBoundary boundary, TransactionalRun run) {
        long deadline = System.nanoTime() + maxWait.toNanos();
        while (true) {
            Outcome<StoredResponse> outcome = runInTransaction(boundary, run);
            boolean inProgress = outcome instanceof Outcome.Refused<StoredResponse> refused
                    && refused.reason() == RefusedException.Reason.IN_PROGRESS;
            if (!inProgress || deadline - System.nanoTime() <= 0) {
                return outcome;
            }
            try {
                Thread.sleep(PAUSE_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return outcome;
            }
        }
    }

    private Outcome<StoredResponse> runInTransaction(TransactionBoundary boundary, TransactionalRun run) {
        AtomicReference<@Nullable Outcome<StoredResponse>> joined = new AtomicReference<>();
        try {
            boundary.run(connection -> {
                Outcome<StoredResponse> outcome = operation.tryRun(connection, run.call, run::handle);
                joined.set(outcome);
                if (outcome instanceof Outcome.Failed) {
                    throw new RollBack();
                }
            });
        } catch (Exception e) {
            Outcome<StoredResponse> outcome = joined.get();
            if (outcome == null && !run.started) {
                FilterLog.LOG.warn("A request was refused because its transaction could not begin", e);
                throw ProblemException.of(RefusedException.Reason.STORE_UNAVAILABLE);
            }
            if (outcome == null || (run.started && outcome instanceof Outcome.Completed)) {
                return new Outcome.Failed<>(e, true);
            }
        }
        return Objects.requireNonNull(joined.get(), "The TransactionBoundary returned without calling its work");
    }

    /** One run of a handler. */
    private static final class TransactionalRun {
        private final Call call;
        private final ProtectedExchange exchange;
        private boolean started;
        private @Nullable Response answer;

        TransactionalRun(Call call, ProtectedExchange exchange) {
            this.call = call;
            this.exchange = exchange;
        }

        StoredResponse handle(Connection connection) throws IOException, ServletException {
            started = true;
            HandlerReport report = exchange.attachContext(call, null, connection);
            exchange.handle();
            Response response = exchange.finish();
            answer = response;
            Route route = exchange.route();
            if (route.recorder().rollsBack(exchange.head(), response, report, route.isForm())) {
                throw new RollBack();
            }
            return route.recorder()
                    .stored(exchange.head(), response, exchange.response().isWhole());
        }

        /** Ends a failed run. An error response is still sent: it claims no success, and often explains the failure. */
        void failed(Outcome.Failed<StoredResponse> failed) throws IOException, ServletException {
            Throwable cause = failed.cause();
            if (cause instanceof RollBack || (answer != null && answer.status() >= 400)) {
                exchange.send(false);
                return;
            }
            exchange.response().discardAll();
            if (failed.inDoubt()) {
                FilterLog.LOG.warn("The commit of a request failed, or its outcome is unknown", cause);
                throw Problem.OUTCOME_UNKNOWN.refusal("The commit of this request was not confirmed. Send it again with"
                        + " the same key: it will be carried out only if it has not been.");
            }
            if (cause instanceof IOException io) {
                throw io;
            }
            if (cause instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw cause instanceof ServletException servlet ? servlet : new ServletException(cause);
        }
    }

    /** Rolls back the transaction of a handler that has answered. */
    private static final class RollBack extends RuntimeException {
        RollBack() {
            super("The request's transaction is to be rolled back", null, false, false);
        }
    }
}

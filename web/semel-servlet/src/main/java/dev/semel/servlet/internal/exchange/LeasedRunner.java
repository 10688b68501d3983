package dev.semel.servlet.internal.exchange;

import dev.semel.Attempt;
import dev.semel.Call;
import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Semel;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.control.RecordAccess;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.HandlerReport;
import dev.semel.http.internal.recording.ResponseRecorder;
import dev.semel.internal.AwaitedTasks;
import dev.semel.servlet.ReplayCheck;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Holds a lease from before the handler starts until its response ends, on whichever thread that is. */
final class LeasedRunner implements HandlerRunner {
    private final Operation<StoredResponse> operation;
    private final Operation<StoredResponse> rerunning;

    LeasedRunner(Semel semel, RouteOptions options) {
        // The policy is added after build(), so that the background sweep does not use it. All paths share one
        // operation name, so the sweep would ask this path's resolver about the records of other paths.
        this.operation = StoredResponse.operation(semel, options.rules())
                .retention(options.retention())
                .waitFor(options.maxWait())
                .build()
                .whenInDoubt(options.doubt());
        this.rerunning = operation.whenInDoubt(Doubt.rerunWithin(options.retention()));
    }

    @Override
    public Optional<StoredResponse> run(Call call, ProtectedExchange exchange) throws IOException, ServletException {
        Optional<Outcome<StoredResponse>> notRun = tryRun(operation, call, exchange);
        if (notRun.orElse(null) instanceof Outcome.Refused<StoredResponse> refused
                && refused.reason() == RefusedException.Reason.IN_DOUBT
                && mayRunAgain(exchange)) {
            notRun = tryRun(rerunning, call, exchange);
        }
        return notRun.flatMap(HandlerRunner::replayOf);
    }

    private static boolean mayRunAgain(ProtectedExchange exchange) throws ServletException {
        ReplayCheck check = exchange.route().replayCheck();
        return check != null && !exchange.route().options().hasDoubtPolicy() && check.mayRunAgain(exchange.request());
    }

    /** Runs the handler, or returns the outcome that kept it from running. */
    private static Optional<Outcome<StoredResponse>> tryRun(
            Operation<StoredResponse> operation, Call call, ProtectedExchange exchange)
            throws IOException, ServletException {
        AwaitedTasks tasks = new AwaitedTasks();
        CompletableFuture<Attempt> claimed = new CompletableFuture<>();
        CompletableFuture<StoredResponse> result = new CompletableFuture<>();
        CompletableFuture<Outcome<StoredResponse>> outcome = operation
                .runAsync(
                        call,
                        attempt -> {
                            claimed.complete(attempt);
                            return result;
                        },
                        tasks)
                .toCompletableFuture();
        tasks.runUntil(CompletableFuture.anyOf(claimed, outcome));
        if (!claimed.isDone()) {
            return Optional.of(outcome.join());
        }
        Attempt attempt = claimed.join();
        HandlerReport report = exchange.attachContext(call, attempt, null);
        new DispatchTracker(exchange, new LeasedRun(exchange, attempt, report, result, outcome, tasks)).start();
        return Optional.empty();
    }

    @Override
    public RecordAccess records() {
        return RecordAccess.blocking(operation);
    }

    /** One run of a handler. Each way of ending it waits for the record before anything is sent. */
    private record LeasedRun(
            ProtectedExchange exchange,
            Attempt attempt,
            HandlerReport report,
            CompletableFuture<StoredResponse> result,
            CompletableFuture<Outcome<StoredResponse>> outcome,
            AwaitedTasks tasks)
            implements DispatchTracker.Completion {
        @Override
        public void answered() throws IOException {
            try {
                Response response = exchange.finish();
                boolean whole = exchange.response().isWhole();
                Route route = exchange.route();
                result.complete(
                        route.recorder().record(attempt, exchange.head(), response, whole, report, route.isForm()));
            } catch (RuntimeException | Error unrecorded) {
                result.completeExceptionally(unrecorded);
            }
            exchange.send(tasks.runUntil(outcome) instanceof Outcome.Completed);
        }

        @Override
        public void threw(Throwable thrown) {
            result.completeExceptionally(ResponseRecorder.handlerThrew(attempt, thrown, report));
            tasks.runUntil(outcome);
            exchange.response().discard();
        }

        @Override
        public void aborted(String why) throws IOException {
            result.completeExceptionally(ResponseRecorder.mayHaveHappened(attempt, why));
            tasks.runUntil(outcome);
            exchange.send(false);
        }
    }
}

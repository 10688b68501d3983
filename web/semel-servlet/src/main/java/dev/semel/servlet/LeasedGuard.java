package dev.semel.servlet;

import dev.semel.Attempt;
import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.Status;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.RefusedHeader;
import dev.semel.http.internal.recording.ResponseRecorder;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Holds a lease from before the handler starts until its response ends, on whichever thread that is. */
final class LeasedGuard implements Guard {
    private final HttpRules rules;
    private final ResponseRecorder recorder;
    private final boolean hasDoubtPolicy;
    private final Operation<StoredResponse> operation;

    LeasedGuard(Semel semel, HttpRules rules, Protection protection) {
        this.rules = rules;
        this.recorder = new ResponseRecorder(rules);
        this.hasDoubtPolicy = protection.hasDoubtPolicy();
        // The policy is added after build() to keep it from the background sweep. All paths share one operation's
        // name, so the sweep would ask this path's resolver about the records of the others.
        this.operation = StoredResponse.operation(semel, rules)
                .retention(protection.retention())
                .waitFor(protection.longestWait())
                .build()
                .whenInDoubt(protection.doubt());
    }

    @Override
    public Optional<StoredResponse> run(Call call, Exchange exchange) throws IOException, ServletException {
        CompletableFuture<Attempt> claimed = new CompletableFuture<>();
        CompletableFuture<StoredResponse> result = new CompletableFuture<>();
        CompletableFuture<Outcome<StoredResponse>> outcome = operation
                .runAsync(call, attempt -> {
                    claimed.complete(attempt);
                    return result;
                })
                .toCompletableFuture();
        CompletableFuture.anyOf(claimed, outcome).join();
        if (!claimed.isDone()) {
            return Guard.replayOf(outcome.join());
        }
        new Dispatches(exchange, new Run(call, exchange, claimed.join(), result, outcome)).start();
        return Optional.empty();
    }

    @Override
    public Status<StoredResponse> status(Call call) {
        return operation.status(call);
    }

    /** One run of a handler. Each way of ending it waits for the record before anything is sent. */
    private final class Run implements Dispatches.Ending {
        private final Exchange exchange;
        private final Attempt attempt;
        private final ProtectedRequest marks;
        private final CompletableFuture<StoredResponse> result;
        private final CompletableFuture<Outcome<StoredResponse>> outcome;

        Run(
                Call call,
                Exchange exchange,
                Attempt attempt,
                CompletableFuture<StoredResponse> result,
                CompletableFuture<Outcome<StoredResponse>> outcome) {
            this.exchange = exchange;
            this.attempt = attempt;
            this.result = result;
            this.outcome = outcome;
            this.marks = new ProtectedRequest(call.key(), exchange.isForm(), hasDoubtPolicy, attempt, null);
            marks.attachTo(exchange.request());
        }

        @Override
        public void answered() throws IOException {
            try {
                result.complete(record());
            } catch (RuntimeException | Error unrecorded) {
                result.completeExceptionally(unrecorded);
            }
            exchange.send(outcome.join() instanceof Outcome.Completed);
        }

        @Override
        public void threw(Throwable thrown) {
            String doubt = marks.doubt();
            if (marks.hadNoEffect()) {
                attempt.nothingHappened();
            }
            result.completeExceptionally(doubt == null ? thrown : ResponseRecorder.mayHaveHappened(attempt, doubt));
            outcome.join();
            exchange.response().discard();
        }

        @Override
        public void brokenOff(String why) throws IOException {
            result.completeExceptionally(ResponseRecorder.mayHaveHappened(attempt, why));
            outcome.join();
            exchange.send(false);
        }

        private StoredResponse record() {
            Response response = exchange.finish();
            boolean whole = exchange.response().isWhole();
            String doubt = marks.doubt();
            if (doubt != null) {
                throw ResponseRecorder.mayHaveHappened(attempt, doubt);
            }
            if (marks.hadNoEffect()) {
                throw ResponseRecorder.nothingHappened(attempt, "the handler said that nothing happened");
            }
            HandledException handled = marks.handled();
            if (handled != null && handled.leavesDoubt(response.status(), rules)) {
                throw ResponseRecorder.mayHaveHappened(attempt, handled.cause(response.status()));
            }
            if (!exchange.isForm()) {
                // The handler's own annotation refuses for the whole request.
                boolean refusedWhole =
                        handled != null && !handled.handlerRan() && ResponseRecorder.isInnerRefusal(response);
                return recorder.record(
                        attempt,
                        exchange.head(),
                        refusedWhole ? RefusedHeader.named(response, exchange.head()) : response,
                        whole);
            }
            // No error frees a form's token: a person who sees an error page presses reload without a thought.
            if (rules.doubtfulStatuses().contains(response.status()) || ResponseRecorder.isInnerRefusal(response)) {
                throw ResponseRecorder.mayHaveHappened(attempt, "the handler answered " + response.status());
            }
            return recorder.stored(exchange.head(), response, whole);
        }
    }
}

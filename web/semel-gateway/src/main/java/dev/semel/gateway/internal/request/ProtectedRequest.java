package dev.semel.gateway.internal.request;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.transport.BodyCopier;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.Futures;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.admission.BodyKey;
import dev.semel.http.internal.caller.Caller;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.control.CancelAllowance;
import dev.semel.http.internal.control.RecordAccess;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import dev.semel.http.internal.recording.Replay;
import dev.semel.http.internal.recording.WebhookAcknowledgement;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * A request with a key: buffered, fingerprinted, and run as a call. Once the body is in, nothing that the client does
 * stops the call, and its answer waits until the engine has settled the record.
 */
final class ProtectedRequest {
    /** Each client timeout must bring this much of the body, so that a very slow upload cannot hold memory for ever. */
    private static final int MIN_PROGRESS_BYTES = 16 * 1024;

    private final Route route;
    private final ClientExchange exchange;
    private final InFlightCounter calls;
    private final CancelAllowance cancellations;
    private final MemoryBudget.Share uploadShare;
    private final MemoryBudget.Share responseShare;
    private final Body.Builder upload = new Body.Builder();
    private Future<?> background = Future.succeededFuture();
    private long progressNanos = System.nanoTime();
    private long progressBytes;

    ProtectedRequest(Route route, ClientExchange exchange, GatewayState state) {
        this.route = route;
        this.exchange = exchange;
        this.calls = state.calls();
        this.cancellations = state.cancellations();
        this.uploadShare = state.budget().forUpload();
        this.responseShare = state.budget().forResponse();
    }

    /** Completes when the client has its answer. After an upstream timeout, the call continues in the background. */
    Future<Void> serve(String key) {
        IdentifiedCall call = call(key);
        return withBody(body -> run(call, body));
    }

    /** Serves a request whose key is in its body. If it has none, it is sent on unprotected. */
    Future<Void> serve(BodyKey bodyKey) {
        return withBody(body -> route.loop()
                .parse(body.size(), () -> route.admission().key(exchange.request(), body, bodyKey))
                .compose(key -> key.isPresent() ? run(call(key.get()), body) : passThrough(body)));
    }

    private IdentifiedCall call(String key) {
        return route.call(key, exchange.request().path(), exchange.request());
    }

    private Future<Void> passThrough(Body body) {
        exchange.pushBack(body);
        return new UnprotectedRequest(route, exchange).serve();
    }

    private Future<Void> withBody(Function<Body, Future<Void>> next) {
        return Futures.then(Futures.catching(this::buffer), next)
                .onComplete((answered, failure) -> background.onComplete((over, unfinished) -> {
                    uploadShare.release();
                    responseShare.release();
                }));
    }

    /** The declared size is checked but not reserved, or a few silent clients could hold the whole budget. */
    private Future<Body> buffer() {
        long declared = Math.max(0, exchange.length());
        route.admission().checkSize(declared);
        if (!uploadShare.couldGrowTo(MemoryBudget.BASE_BYTES + declared)
                || !uploadShare.growTo(MemoryBudget.BASE_BYTES)) {
            throw ProblemException.overloaded();
        }
        return Futures.then(
                BodyCopier.copy(() -> exchange.read(readTimeout()), piece -> append(piece.getBytes())),
                read -> Future.succeededFuture(upload.build()));
    }

    private Duration readTimeout() {
        if (upload.size() - progressBytes >= MIN_PROGRESS_BYTES) {
            progressBytes = upload.size();
            progressNanos = System.nanoTime();
        }
        return route.config().get(SettingTable.CLIENT_TIMEOUT).minusNanos(System.nanoTime() - progressNanos);
    }

    private Future<Void> append(byte[] piece) {
        long size = upload.size() + piece.length;
        route.admission().checkSize(size);
        if (!uploadShare.growTo(MemoryBudget.BASE_BYTES + size)) {
            throw ProblemException.overloaded();
        }
        upload.append(piece);
        return Future.succeededFuture();
    }

    private Future<Void> run(IdentifiedCall call, Body body) {
        Admission admission = route.admission();
        Request request = exchange.request();
        LongPredicate reserve = bytes -> uploadShare.growTo(MemoryBudget.BASE_BYTES + bytes);
        Future<Call> binding = route.loop()
                .parse(
                        admission.bytesToRead(request, body),
                        () -> admission.bind(call, request, body, reserve, () -> body));
        return Futures.then(binding, bound -> {
            uploadShare.shrinkTo(MemoryBudget.BASE_BYTES + body.size());
            return runBound(bound, body).recover(failure -> afterRedirects(failure, call, bound, body));
        });
    }

    /** A request that follows the stored redirect of its key is not refused as {@code key-reused}. */
    private Future<Void> afterRedirects(Throwable failure, IdentifiedCall call, Call bound, Body body) {
        if (!(failure instanceof ProblemException refusal && refusal.problem() == Problem.KEY_REUSED)) {
            return Future.failedFuture(failure);
        }
        RecordAccess records = RecordAccess.nonBlocking(route.config().operation());
        return route.loop()
                .fromStage(route.redirects().callerAfterRedirects(call, exchange.request(), records::status))
                .recover(unread -> Future.failedFuture(ProblemException.translate(unread)))
                .compose(caller ->
                        caller.isPresent() ? runBound(bound.caller(caller.get()), body) : Future.failedFuture(failure));
    }

    private Future<Void> runBound(Call call, Body body) {
        if (!calls.tryEnter()) {
            throw ProblemException.overloaded();
        }
        EventLoop loop = route.loop();
        Promise<Supplier<Future<Void>>> first = Promise.promise();
        Future<Void> answered = first.future().compose(Supplier::get);
        FirstRun run = new FirstRun(
                route, exchange, body, responseShare, late -> first.tryComplete(() -> exchange.send(late)));
        Future<Supplier<Future<Void>>> settled = Futures.catching(() -> loop.fromStage(operation()
                .runAsync(call, attempt -> loop.start(() -> run.start(attempt)), Operation.inline())
                .thenApply(outcome -> answer(outcome, run))));

        Future<Void> finished = settled.transform((answer, failure) -> {
            calls.leave();
            if (failure == null) {
                first.tryComplete(answer);
            } else {
                first.tryFail(failure);
            }
            return answered.isComplete() ? run.finish() : answered.transform(over -> run.finish());
        });
        background = background.isComplete() ? finished : Future.join(background, finished);
        return answered;
    }

    private Operation<StoredResponse> operation() {
        RemoteResolver resolver = route.resolver();
        if (resolver == null) {
            return route.config().operation();
        }
        return route.config()
                .operation()
                .whenInDoubt(resolver.policyFor(exchange.request(), route.identifier(), responseShare));
    }

    /**
     * Runs on the thread that read the record, so that a large replay is counted or dropped at once, rather than
     * queueing for the event loop outside the budget. What it returns runs on the loop.
     */
    private Supplier<Future<Void>> answer(Outcome<StoredResponse> outcome, FirstRun run) {
        if (outcome instanceof Outcome.Refused<StoredResponse> refused) {
            if (refused.reason() == RefusedException.Reason.CREDENTIAL_CHANGED) {
                String compared = route.identifier().explainRefusal(exchange.request(), Caller.UNKNOWN);
                route.warnings().warnInFull(exchange.request(), "refused as credential-changed", compared);
            }
            return () -> Future.failedFuture(ProblemException.of(refused.exception()));
        }
        if (outcome instanceof Outcome.Completed<StoredResponse> completed) {
            if (completed.replayed()) {
                return replay(completed.value());
            }
            cancellations.addOne();
        }
        boolean keyIsFree = outcome instanceof Outcome.Failed<StoredResponse> failed && !failed.inDoubt();
        return () -> run.answer(keyIsFree);
    }

    private Supplier<Future<Void>> replay(StoredResponse stored) {
        if (route.config().isWebhook()) {
            Response acknowledgement = WebhookAcknowledgement.of(stored);
            return () -> exchange.send(acknowledgement);
        }
        long size = stored.body().remaining();
        if (size > MemoryBudget.FREE_RESPONSE_BYTES && !responseShare.growTo(size)) {
            return () -> Future.failedFuture(ProblemException.overloaded());
        }
        HttpRules rules = route.config().rules();
        Replay replay = new Replay(stored, exchange.request());
        long bytesToRead = replay.needsUnpacking() ? rules.maxResponseBytes() : 0;
        return () -> route.loop()
                .parse(bytesToRead, () -> replay.response(rules, responseShare::growTo))
                .compose(exchange::send);
    }
}

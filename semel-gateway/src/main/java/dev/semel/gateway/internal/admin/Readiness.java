package dev.semel.gateway.internal.admin;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.http.StoredResponse;
import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** {@code /readyz}. Confined to the event loop. Probes that overlap share one read of the store. */
final class Readiness {
    /** No request has this caller, so there is no record to fetch. */
    private static final Call PROBE = Call.of("readyz").caller("admin");

    private final Operation<StoredResponse> operation;
    private final Vitals gateway;
    private Future<Answer> latest = Future.succeededFuture();

    Readiness(Semel semel, Vitals gateway) {
        this.operation = StoredResponse.operation(semel).build();
        this.gateway = gateway;
    }

    Future<Answer> check() {
        if (gateway.isDraining()) {
            return Future.succeededFuture(Answer.text(503, "draining"));
        }
        if (latest.isComplete()) {
            latest = Future.fromCompletionStage(operation.statusAsync(PROBE), Vertx.currentContext())
                    .map(Answer.text(200, "ready"))
                    .otherwise(Answer.text(503, "the store is unavailable"));
        }
        return latest;
    }
}

package dev.semel.gateway.internal.admin;

import dev.semel.Semel;
import dev.semel.gateway.internal.server.GatewayStats;
import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** {@code /readyz}. Confined to the event loop. Probes that overlap share one write to the store. */
final class Readiness {
    private final Semel semel;
    private final GatewayStats gateway;
    private Future<Answer> latest = Future.succeededFuture();

    Readiness(Semel semel, GatewayStats gateway) {
        this.semel = semel;
        this.gateway = gateway;
    }

    Future<Answer> check() {
        if (gateway.isDraining()) {
            return Future.succeededFuture(Answer.text(503, "draining"));
        }
        if (latest.isComplete()) {
            latest = Future.fromCompletionStage(semel.probeStore(), Vertx.currentContext())
                    .map(Answer.text(200, "ready"))
                    .otherwise(Answer.text(503, "the store is unavailable, or takes no writes"));
        }
        return latest;
    }
}

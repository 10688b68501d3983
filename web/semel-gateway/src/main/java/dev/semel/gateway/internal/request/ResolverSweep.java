package dev.semel.gateway.internal.request;

import dev.semel.Doubt;
import dev.semel.Inquiry;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.gateway.internal.config.RequestPaths;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.RecordReference;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.setting.PathPattern;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Has the engine's sweep ask each route's resolver about that route's records. A resolver would answer "not happened"
 * for another service's request, so a record whose route is not certain is left to a retry or a person.
 */
public final class ResolverSweep {
    private final Router router;
    private final GatewayState state;
    private final List<Runnable> stops;

    public ResolverSweep(Semel semel, Router router, GatewayState state) {
        this.router = router;
        this.state = state;
        this.stops = router.all().stream()
                .filter(route -> route.config().sweeps())
                .map(route -> start(semel, route))
                .toList();
    }

    /** Starts no more questions. A shutdown waits for those that have begun, as it does for protected requests. */
    public void stop() {
        stops.forEach(Runnable::run);
    }

    private Runnable start(Semel semel, Route route) {
        Doubt<StoredResponse> policy =
                Doubt.askAsync(inquiry -> ask(route, inquiry), route.config().get(SettingTable.SETTLE));
        return semel.sweepWith(
                route.config().operation().whenInDoubt(policy),
                record -> routeOf(record.reference()).filter(route::equals).isPresent());
    }

    private CompletionStage<Resolution<StoredResponse>> ask(Route route, Inquiry inquiry) {
        Request request = RecordReference.requestOf(inquiry.reference()).orElseThrow();
        RemoteResolver resolver = Objects.requireNonNull(route.resolver());
        if (!state.calls().tryEnter()) {
            return CompletableFuture.completedFuture(Resolution.unknown());
        }
        MemoryBudget.Share share = state.budget().forResponse();
        return resolver.ask(inquiry, request, request.headers(), share).whenComplete((answer, failure) -> {
            share.release();
            state.calls().leave();
        });
    }

    /** Finds a record's route by the method and the path in its reference. */
    private Optional<Route> routeOf(String reference) {
        return RecordReference.requestOf(reference)
                .flatMap(request ->
                        RecordReference.mayBeCut(reference) ? routeOfEveryPathLike(request) : routeOf(request));
    }

    private Optional<Route> routeOf(Request request) {
        try {
            return Optional.of(router.find(request.method(), request.path()));
        } catch (ProblemException uncertain) {
            return Optional.empty();
        }
    }

    /** An escaped slash in the start of a path gives it two readings, and then two routes could take it. */
    private Optional<Route> routeOfEveryPathLike(Request cut) {
        PathPattern possible = RequestPaths.startingWith(cut.path());
        boolean oneReading = router.all().size() == 1 || RequestPaths.resolvesOneWay(cut.path());
        return router.all().stream()
                .filter(route -> route.config().takes(cut.method())
                        && route.config().path().overlaps(possible))
                .findFirst()
                .filter(route -> oneReading && route.config().path().covers(possible));
    }
}

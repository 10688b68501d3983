package dev.semel.check.internal.checks;

import static dev.semel.check.internal.checks.CancelRoute.stateIn;

import dev.semel.check.internal.checks.EffectCounter.CountResult;
import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The check that no key is both cancelled and carried out. It sends a POST only where a GET has found the status route,
 * because any other server might act on it.
 */
record CancelCheck(Plan plan, Client client, EffectCounter effects, Baseline baseline) {
    /** The trials apart from the races. */
    static final int TRIALS = 3;

    private static final String CANCELLED = "cancelled";

    /** A cancellation, and the request with its key. */
    private record Pair(Exchange cancel, Exchange request, Trial trial) {
        boolean isCancelled() {
            return stateIn(cancel).equals(CANCELLED);
        }
    }

    static int maxRequests(Plan plan) {
        return CancelRoute.MAX_PLACES + 3 + 2 * plan.rounds();
    }

    Supplier<Judgement> check() {
        CancelRoute route = findRoute().orElse(null);
        if (route == null) {
            return () -> Judgement.skipped("Cancelling is not offered: there is no route under /_semel/keys/.");
        }
        Request late = plan.withFreshKey();
        Exchange cancel = client.send("The cancellation of a fresh key", route.cancel(late));
        if (stateIn(cancel).isEmpty()) {
            effects.expectingNone(() -> List.of(cancel));
            String detail = cancel.response().member("detail");
            return () -> Judgement.skipped(
                    ("Cancelling is not offered for this request. " + cancel.outcome() + ". " + detail).strip());
        }
        Pair cancelledFirst = count(cancel, client.send("The request with that key", late));
        Trial sentFirst = effects.expectingNone(() -> List.of(client.send(
                "The cancellation of the first request's key",
                route.cancel(baseline.first().first().request()))));
        List<Pair> races = IntStream.range(0, plan.rounds())
                .mapToObj(round -> race(route, round))
                .toList();
        return () -> Judgement.worst(Stream.concat(
                        Stream.of(judgeCancelledFirst(cancelledFirst), judgeSentFirst(sentFirst)),
                        races.stream().map(race -> judge(race).withEvidence(race.trial()))))
                .withReasonIfPassed("A cancelled key was refused, and a used one was not cancelled. No race gave both;"
                        + " the cancellation won "
                        + races.stream().filter(Pair::isCancelled).count() + " of " + races.size() + ".");
    }

    private Optional<CancelRoute> findRoute() {
        List<Exchange> asked = new ArrayList<>();
        CancelRoute found = null;
        for (CancelRoute place : CancelRoute.placesFor(plan)) {
            Exchange status = client.send(
                    "The status query", place.status(baseline.first().first().request()));
            asked.add(status);
            if (stateIn(status).equals("completed")) {
                found = place;
                break;
            }
        }
        // A server that acts on a GET must not spoil the count of the next trial.
        effects.expectingNone(() -> asked);
        return Optional.ofNullable(found);
    }

    /** The rounds take turns at which of the two is released first. */
    private Pair race(CancelRoute route, int round) {
        Request request = plan.withFreshKey();
        Request cancel = route.cancel(request);
        int first = round % 2;
        List<Exchange> racers = client.race(first == 0 ? List.of(request, cancel) : List.of(cancel, request), 1);
        return count(racers.get(1 - first), racers.get(first));
    }

    /** Reads the count after both, expecting an effect only if the key was not cancelled. */
    private Pair count(Exchange cancel, Exchange request) {
        Trial counted = stateIn(cancel).equals(CANCELLED)
                ? effects.expectingNone(() -> List.of(request))
                : effects.expectingOne(() -> List.of(request));
        return new Pair(
                cancel,
                request,
                new Trial(List.of(cancel, request), counted.counted(), counted.before(), counted.after()));
    }

    private Judgement judgeCancelledFirst(Pair pair) {
        Judgement judgement =
                pair.isCancelled() ? judge(pair) : Judgement.warning("A key that was never sent was not cancelled.");
        return judgement.withEvidence(pair.trial());
    }

    private Judgement judgeSentFirst(Trial trial) {
        Judgement judgement = switch (stateIn(trial.first())) {
            case "completed" -> Judgement.passed("");
            case CANCELLED -> Judgement.failed("A request that had been carried out was reported as cancelled.");
            default -> Judgement.inconclusive(trial.first().outcome() + ", and not the state completed.");
        };
        return judgement.withEvidence(baseline.first(), trial);
    }

    private Judgement judge(Pair pair) {
        Exchange request = pair.request();
        if (!pair.isCancelled()) {
            Exchange unclear = stateIn(pair.cancel()).isEmpty() ? pair.cancel() : request;
            return unclear.equals(request) && request.succeeded()
                    ? Judgement.passed("")
                    : Judgement.inconclusive(
                            "In a race of a request and its cancellation, neither won. " + unclear.outcome() + ".");
        }
        if (effects.compare(pair.trial(), 0) == CountResult.EXTRA) {
            return Judgement.failed("A cancelled key took effect: " + effects.describeExtra(pair.trial(), 0));
        }
        if (request.succeeded()) {
            return Judgement.failed("A key was reported as cancelled, but its request succeeded.");
        }
        if (!request.response().isRefusal()) {
            return Judgement.inconclusive(
                    request.outcome() + ", which does not show that the cancellation stopped it.");
        }
        return request.status() == 410 && request.response().member("code").equals("key-cancelled")
                ? Judgement.passed("")
                : Judgement.warning(request.outcome()
                        + ". A client needs 410 with the code key-cancelled, to know that it failed.");
    }
}

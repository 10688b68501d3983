package dev.semel.check.internal.checks;

import dev.semel.check.internal.checks.EffectCounter.CountResult;
import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Request;
import dev.semel.check.internal.http.Response;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The check that hangs up on a request at each of three moments, and retries as a client would. */
record HangUpCheck(Plan plan, Client client, EffectCounter effects, Baseline baseline) {
    private static final int TRIES = 7;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(5);

    static final int TRIALS = 3;
    static final int MAX_REQUESTS = TRIALS * (1 + TRIES);

    Supplier<Judgement> check() {
        Duration latency = baseline.latency();
        int halfTheBody = (plan.request().body().length + 1) / 2;
        Trial whileRunning = trial(
                request ->
                        client.sendAndReset("A request, reset while the server works", request, latency.dividedBy(2)),
                Duration.ZERO);
        Trial onceSent = trial(
                request -> client.sendAndClose("A request, closed once it is sent", request, 0),
                latency.plus(FIRST_PAUSE));
        Trial halfSent = trial(
                request -> client.sendAndClose(
                        "A request, closed before it is all sent", request, Math.max(1, halfTheBody)),
                FIRST_PAUSE);
        return () -> Judgement.worst(Stream.of(
                judge(whileRunning, true).withEvidence(whileRunning),
                judge(onceSent, true).withEvidence(onceSent),
                judge(halfSent, false).withEvidence(halfSent)));
    }

    private Trial trial(Function<Request, Exchange> hangUp, Duration beforeRetry) {
        Request request = plan.withFreshKey();
        return effects.expectingOne(() -> {
            Exchange abandoned = hangUp.apply(request);
            Client.pause(beforeRetry);
            return List.of(abandoned, retryWhileBusy(request));
        });
    }

    private Exchange retryWhileBusy(Request request) {
        Exchange retry = client.send("The retry", request);
        Duration pause = FIRST_PAUSE.plus(baseline.latency().dividedBy(2));
        for (int tries = 1; tries < TRIES && isBusy(retry.response()); tries++) {
            Client.pause(Collections.min(List.of(pause, MAX_PAUSE)));
            pause = pause.multipliedBy(2);
            retry = client.send("Retry " + (tries + 1), request);
        }
        return retry;
    }

    private static boolean isBusy(Response response) {
        return response.status() == 409 || response.status() == 425 || response.status() == 503;
    }

    private Judgement judge(Trial trial, boolean sentWhole) {
        CountResult count = effects.compare(trial, 1);
        Exchange retry = trial.last();
        if (count == CountResult.EXTRA) {
            return Judgement.failed("A retry after a hang-up took effect again: " + effects.describeExtra(trial, 1));
        }
        if (!retry.succeeded()) {
            boolean harmless = retry.response().isRefusal()
                    || (count != CountResult.UNKNOWN && !retry.response().isStoppedEarly());
            String reason = "A client that hangs up is left without a result. " + retry.outcome() + ".";
            return harmless ? Judgement.warning(reason) : Judgement.inconclusive(reason);
        }
        if (count == CountResult.MISSING) {
            return Judgement.failed("The retry after a hang-up succeeded, but nothing took effect.");
        }
        if (count == CountResult.EXACT) {
            return Judgement.passed("Each abandoned request and its retry had one effect between them.");
        }
        return !sentWhole
                        || (retry.response().isMarkedAsReplay()
                                && !baseline.distinguishing().isEmpty())
                ? Judgement.passed("Retries after a hang-up got replays of the abandoned requests.")
                : Judgement.inconclusive(
                        "The retry succeeded, but no answer shows whether the abandoned request ran too"
                                + effects.advice());
    }
}

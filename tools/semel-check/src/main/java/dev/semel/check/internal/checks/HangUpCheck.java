package dev.semel.check.internal.checks;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.WARNING;

import dev.semel.check.internal.checks.EffectCounter.Tally;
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
final class HangUpCheck {
    private static final int TRIES = 7;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    static final int TRIALS = 3;
    static final int MOST_REQUESTS = TRIALS * (1 + TRIES);

    private final Plan plan;
    private final Client client;
    private final EffectCounter effects;
    private final Baseline baseline;

    HangUpCheck(Plan plan, Client client, EffectCounter effects, Baseline baseline) {
        this.plan = plan;
        this.client = client;
        this.effects = effects;
        this.baseline = baseline;
    }

    Supplier<Judgement> check() {
        Duration latency = baseline.latency();
        int halfTheBody = (plan.request().body().length + 1) / 2;
        Trial atWork = trial(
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
        return () -> Judgement.gravest(Stream.of(judge(atWork, true), judge(onceSent, true), judge(halfSent, false)));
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
        for (int tries = 1; tries < TRIES && isBusy(retry.answer()); tries++) {
            Client.pause(Collections.min(List.of(pause, LONGEST_PAUSE)));
            pause = pause.multipliedBy(2);
            retry = client.send("Retry " + (tries + 1), request);
        }
        return retry;
    }

    private static boolean isBusy(Response answer) {
        return answer.status() == 409 || answer.status() == 425 || answer.status() == 503;
    }

    private Judgement judge(Trial trial, boolean sentWhole) {
        Tally tally = effects.tally(trial, 1);
        Exchange retry = trial.last();
        if (tally == Tally.SURPLUS) {
            return Judgement.of(
                    FAILED, "A retry after a hang-up took effect again: " + effects.surplus(trial, 1), trial);
        }
        if (!retry.succeeded()) {
            boolean harmless = retry.answer().isRefusal()
                    || (tally != Tally.UNKNOWN && !retry.answer().isTurnedAway());
            return Judgement.of(
                    harmless ? WARNING : INCONCLUSIVE,
                    "A client that hangs up is left without a result. " + retry.outcome() + ".",
                    trial);
        }
        if (tally == Tally.MISSING) {
            return Judgement.of(FAILED, "The retry after a hang-up succeeded, but nothing took effect.", trial);
        }
        if (tally == Tally.EXACT) {
            return Judgement.of(PASSED, "Each abandoned request and its retry had one effect between them.");
        }
        return !sentWhole
                        || (retry.answer().isMarkedAsReplay()
                                && !baseline.telling().isEmpty())
                ? Judgement.of(PASSED, "Retries after a hang-up got replays of the abandoned requests.")
                : Judgement.of(
                        INCONCLUSIVE,
                        "The retry succeeded, but no answer shows whether the abandoned request ran too"
                                + effects.advice(),
                        trial);
    }
}

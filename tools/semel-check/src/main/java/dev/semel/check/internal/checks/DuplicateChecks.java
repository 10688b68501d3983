package dev.semel.check.internal.checks;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.WARNING;

import dev.semel.check.internal.checks.Baseline.Likeness;
import dev.semel.check.internal.checks.EffectCounter.Tally;
import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The checks that send one request several times under one key: in turn, and at once. */
final class DuplicateChecks {
    static final int RETRIES = 2;

    /** So much leaves a new connection without waiting for the server. */
    private static final int SENT_AT_ONCE_BYTES = 8 << 10;

    private final Plan plan;
    private final Client client;
    private final EffectCounter effects;
    private final Baseline baseline;

    DuplicateChecks(Plan plan, Client client, EffectCounter effects, Baseline baseline) {
        this.plan = plan;
        this.client = client;
        this.effects = effects;
        this.baseline = baseline;
    }

    /** The fresh key came between the first request and its retries, so no clock can make just those look alike. */
    Supplier<Judgement> retry() {
        Exchange first = baseline.first().first();
        Trial retries = effects.expectingNone(() -> IntStream.rangeClosed(1, RETRIES)
                .mapToObj(n -> client.send("Retry " + n, first.request()))
                .toList());
        return () -> {
            Tally tally = effects.tally(retries, 0);
            Judgement judgement = tally == Tally.SURPLUS
                    ? Judgement.of(FAILED, "A retry took effect again: " + effects.surplus(retries, 0))
                    : Judgement.gravest(retries.exchanges().stream().map(retry -> judge(first, retry, tally, false)));
            String passed = "Retries got the first response" + (tally == Tally.EXACT ? ", and had no effect." : ".");
            return Judgement.of(
                    judgement.verdict(),
                    judgement.verdict() == PASSED ? passed : judgement.reason(),
                    baseline.first(),
                    retries);
        };
    }

    Supplier<Judgement> race() {
        List<Trial> rounds = new ArrayList<>();
        for (int round = 0; round < plan.rounds(); round++) {
            int heldBack = heldBackIn(round);
            Trial trial = effects.expectingOne(() -> client.race(plan.withFreshKey(), plan.racers(), heldBack));
            rounds.add(trial);
            if (trial.firstSuccess().isEmpty()) {
                break;
            }
        }
        return () -> Judgement.gravest(rounds.stream().map(this::judgeRound));
    }

    /**
     * Some servers look a key up as soon as they have the head, and others once they have the body. So the rounds take
     * turns at holding back the end of each.
     */
    private int heldBackIn(int round) {
        int body = plan.request().body().length;
        return round % 2 == 0 && body <= SENT_AT_ONCE_BYTES ? body + 1 : 1;
    }

    private Judgement judgeRound(Trial round) {
        Tally tally = effects.tally(round, 1);
        if (tally == Tally.SURPLUS) {
            return Judgement.of(
                    FAILED, "Racing duplicates took effect more than once: " + effects.surplus(round, 1), round);
        }
        Optional<Exchange> winner = round.firstSuccess();
        if (winner.isEmpty()) {
            return Judgement.of(
                    INCONCLUSIVE, "No racer succeeded. " + round.first().outcome() + ".", round);
        }
        Judgement judgement =
                Judgement.gravest(round.exchanges().stream().map(racer -> judge(winner.get(), racer, tally, true)));
        if (tally == Tally.MISSING && judgement.verdict() != FAILED) {
            return Judgement.of(FAILED, winner.get().outcome() + ", but none of them took effect.", round);
        }
        String passed = "%s copies at once had one %s, in %s%s"
                .formatted(
                        plan.racers(),
                        tally == Tally.EXACT ? "effect" : "result",
                        plan.rounds() == 1 ? "one round" : "each of " + plan.rounds() + " rounds",
                        tally == Tally.EXACT ? "." : ". A second effect behind it would not show" + effects.advice());
        return Judgement.of(judgement.verdict(), judgement.verdict() == PASSED ? passed : judgement.reason(), round);
    }

    private Judgement judge(Exchange original, Exchange duplicate, Tally tally, boolean racing) {
        Response answer = duplicate.answer();
        boolean counted = tally == Tally.EXACT;
        if (answer.isSuccess()) {
            return judgeSuccess(original, duplicate, counted);
        }
        if (answer.isTurnedAway()) {
            return Judgement.of(INCONCLUSIVE, duplicate.outcome() + ", so its key may never have been looked at.");
        }
        if (!counted && !answer.isRefusal()) {
            return Judgement.of(INCONCLUSIVE, duplicate.outcome() + ", perhaps after taking effect" + effects.advice());
        }
        if (racing && answer.status() == 409) {
            return Judgement.of(PASSED, "");
        }
        String wanted = racing ? "409 or the first response." : "the first response, which the client may have lost.";
        return Judgement.of(WARNING, duplicate.outcome() + ". The draft asks for " + wanted);
    }

    private Judgement judgeSuccess(Exchange original, Exchange duplicate, boolean counted) {
        Likeness likeness = baseline.compare(original, duplicate);
        String differs = duplicate.label() + "'s answer differs in "
                + ResponseFields.list(baseline.differences(original, duplicate));
        if (!counted && likeness == Likeness.NEW) {
            return Judgement.of(FAILED, "One key had two results. " + differs + ", as a second run's does.");
        }
        if (!counted && likeness == Likeness.UNCLEAR) {
            return Judgement.of(INCONCLUSIVE, differs + ", which may or may not mean a second run" + effects.advice());
        }
        // Where a second run is refused, as with a unique name, a duplicate that succeeds did not run.
        if (!counted
                && baseline.telling().isEmpty()
                && !baseline.fresh().first().answer().isRefusal()) {
            return Judgement.of(INCONCLUSIVE, Baseline.CONSTANT + effects.advice());
        }
        if (likeness != Likeness.SAME) {
            return Judgement.of(WARNING, "It ran once, but the first response is not replayed. " + differs + ".");
        }
        return duplicate.answer().status() == original.answer().status()
                ? Judgement.of(PASSED, "")
                : Judgement.of(
                        WARNING,
                        "It ran once, but the status is not replayed. " + original.outcome() + ". "
                                + duplicate.outcome() + ".");
    }
}

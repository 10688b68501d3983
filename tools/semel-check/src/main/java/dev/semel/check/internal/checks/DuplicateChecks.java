package dev.semel.check.internal.checks;

import dev.semel.check.Verdict;
import dev.semel.check.internal.checks.Baseline.Similarity;
import dev.semel.check.internal.checks.EffectCounter.CountResult;
import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The checks that send one request several times under one key: one after another, and at the same time. */
record DuplicateChecks(Plan plan, Client client, EffectCounter effects, Baseline baseline) {
    static final int RETRIES = 2;

    /** A new connection can send this much without waiting for the server. */
    private static final int SENT_AT_ONCE_BYTES = 8 << 10;

    /** The fresh key was sent between the first request and its retries, so a clock cannot make only those alike. */
    Supplier<Judgement> retry() {
        Exchange first = baseline.first().first();
        Trial retries = effects.expectingNone(() -> IntStream.rangeClosed(1, RETRIES)
                .mapToObj(n -> client.send("Retry " + n, first.request()))
                .toList());
        return () -> {
            CountResult count = effects.compare(retries, 0);
            Judgement judgement = count == CountResult.EXTRA
                    ? Judgement.failed("A retry took effect again: " + effects.describeExtra(retries, 0))
                    : Judgement.worst(retries.exchanges().stream().map(retry -> judge(first, retry, count, false)));
            String passed =
                    "Retries got the first response" + (count == CountResult.EXACT ? ", and had no effect." : ".");
            return judgement.withReasonIfPassed(passed).withEvidence(baseline.first(), retries);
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
        return () ->
                Judgement.worst(rounds.stream().map(round -> judgeRound(round).withEvidence(round)));
    }

    /**
     * Some servers look a key up as soon as they have the head, and others once they have the body. So the rounds
     * alternate between holding back the head's last byte and the body's.
     */
    private int heldBackIn(int round) {
        int body = plan.request().body().length;
        return round % 2 == 0 && body <= SENT_AT_ONCE_BYTES ? body + 1 : 1;
    }

    private Judgement judgeRound(Trial round) {
        CountResult count = effects.compare(round, 1);
        if (count == CountResult.EXTRA) {
            return Judgement.failed("Racing duplicates took effect more than once: " + effects.describeExtra(round, 1));
        }
        Optional<Exchange> winner = round.firstSuccess();
        if (winner.isEmpty()) {
            return Judgement.inconclusive("No racer succeeded. " + round.first().outcome() + ".");
        }
        Judgement judgement =
                Judgement.worst(round.exchanges().stream().map(racer -> judge(winner.get(), racer, count, true)));
        if (count == CountResult.MISSING && judgement.verdict() != Verdict.FAILED) {
            return Judgement.failed(winner.get().outcome() + ", but none of them took effect.");
        }
        String rounds = plan.rounds() == 1 ? "one round" : "each of " + plan.rounds() + " rounds";
        String passed = count == CountResult.EXACT
                ? "effect, in " + rounds + "."
                : "result, in " + rounds + ". A second effect behind it would not show" + effects.advice();
        return judgement.withReasonIfPassed(plan.racers() + " copies at once had one " + passed);
    }

    private Judgement judge(Exchange original, Exchange duplicate, CountResult count, boolean racing) {
        Response response = duplicate.response();
        boolean counted = count == CountResult.EXACT;
        if (response.isSuccess()) {
            return judgeSuccess(original, duplicate, counted);
        }
        if (response.isStoppedEarly()) {
            return Judgement.inconclusive(duplicate.outcome() + ", so its key may never have been looked at.");
        }
        if (!counted && !response.isRefusal()) {
            return Judgement.inconclusive(duplicate.outcome() + ", perhaps after taking effect" + effects.advice());
        }
        if (racing && response.status() == 409) {
            return Judgement.passed("");
        }
        String wanted = racing ? "409 or the first response." : "the first response, which the client may have lost.";
        return Judgement.warning(duplicate.outcome() + ". The draft asks for " + wanted);
    }

    private Judgement judgeSuccess(Exchange original, Exchange duplicate, boolean counted) {
        Similarity similarity = baseline.compare(original, duplicate);
        String differs = duplicate.label() + "'s answer differs in "
                + ResponseFields.list(baseline.differences(original, duplicate));
        if (!counted && similarity == Similarity.NEW) {
            return Judgement.failed("One key had two results. " + differs + ", as a second run's does.");
        }
        if (!counted && similarity == Similarity.UNCLEAR) {
            return Judgement.inconclusive(differs + ", which may or may not mean a second run" + effects.advice());
        }
        // Where a second run is refused, as with a unique name, a duplicate that succeeds did not run.
        if (!counted
                && baseline.distinguishing().isEmpty()
                && !baseline.fresh().first().response().isRefusal()) {
            return Judgement.inconclusive(Baseline.ALL_RESPONSES_ALIKE + effects.advice());
        }
        if (similarity != Similarity.SAME) {
            return Judgement.warning("It ran once, but the first response is not replayed. " + differs + ".");
        }
        return duplicate.status() == original.status()
                ? Judgement.passed("")
                : Judgement.warning("It ran once, but the status is not replayed. " + original.outcome() + ". "
                        + duplicate.outcome() + ".");
    }
}

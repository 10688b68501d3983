package dev.semel.check.internal.checks;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;

import dev.semel.check.Verdict;
import dev.semel.check.internal.http.Exchange;

/** The check that the same request under another key is another operation. */
final class FreshKeyCheck {
    private final EffectCounter effects;
    private final Baseline baseline;
    private final Exchange fresh;

    FreshKeyCheck(EffectCounter effects, Baseline baseline) {
        this.effects = effects;
        this.baseline = baseline;
        this.fresh = baseline.fresh().first();
    }

    /** If not, a check that starts from a fresh key has nothing to start from. */
    boolean mayHaveRun() {
        return fresh.succeeded() && !fresh.answer().isMarkedAsReplay() && !isWithoutTrace();
    }

    Judgement judge() {
        if (!fresh.succeeded()) {
            return of(INCONCLUSIVE, fresh.outcome() + ". Use a request that can succeed many times.");
        }
        // A PATCH that sets a value may rightly find nothing left to do.
        boolean lost = isWithoutTrace()
                && !effects.mayBeAFullPage()
                && !fresh.request().method().equals("PATCH");
        if (lost || fresh.answer().isMarkedAsReplay()) {
            return of(
                    FAILED,
                    "A fresh key got the first response and did not run, so a second, intended operation is lost."
                            + " If the endpoint takes its key in another header, name that one.");
        }
        if (effects.isBelieved(baseline.fresh()) && baseline.fresh().growth() > 0) {
            return of(PASSED, "The same request under a fresh key took effect again.");
        }
        if (!baseline.telling().isEmpty() && !baseline.hasNewId() && (isUncounted() || baseline.keepsItsId())) {
            return of(
                    INCONCLUSIVE,
                    "The answer differs in " + ResponseFields.list(baseline.telling()) + ", but has no new ID"
                            + effects.advice());
        }
        return baseline.telling().isEmpty()
                ? of(INCONCLUSIVE, Baseline.CONSTANT + effects.advice())
                : of(
                        PASSED,
                        "The same request under a fresh key got a new result: it differs in "
                                + ResponseFields.list(baseline.telling()) + ".");
    }

    private boolean isWithoutTrace() {
        return isUncounted() && baseline.telling().isEmpty();
    }

    private boolean isUncounted() {
        return effects.isBelieved(baseline.fresh()) && baseline.fresh().growth() == 0;
    }

    private Judgement of(Verdict verdict, String reason) {
        return Judgement.of(verdict, reason, baseline.first(), baseline.fresh());
    }
}

package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Exchange;

/** The check that the same request under another key is another operation. */
record FreshKeyCheck(EffectCounter effects, Baseline baseline) {

    /** Returns false if the fresh key certainly did not run. The checks that need more fresh keys are then useless. */
    boolean mayHaveRun() {
        Exchange fresh = baseline.fresh().first();
        return fresh.succeeded() && !fresh.response().isMarkedAsReplay() && !showsNoSignOfARun();
    }

    Judgement judge() {
        return judge(baseline.fresh().first()).withEvidence(baseline.first(), baseline.fresh());
    }

    private Judgement judge(Exchange fresh) {
        if (!fresh.succeeded()) {
            return Judgement.inconclusive(fresh.outcome() + ". Use a request that can succeed many times.");
        }
        // A PATCH that sets a value may rightly find nothing left to do.
        boolean lost = showsNoSignOfARun()
                && !effects.mayBeAFullPage()
                && !fresh.request().method().equals("PATCH");
        if (lost || fresh.response().isMarkedAsReplay()) {
            return Judgement.failed(
                    "A fresh key got the first response and did not run, so a second, intended operation is lost."
                            + " If the endpoint takes its key in another header, name that one.");
        }
        if (effects.isTrusted(baseline.fresh()) && baseline.fresh().growth() > 0) {
            return Judgement.passed("The same request under a fresh key took effect again.");
        }
        if (!baseline.distinguishing().isEmpty()
                && !baseline.hasNewId()
                && (leftCountUnchanged() || baseline.keepsItsId())) {
            return Judgement.inconclusive("The answer differs in " + ResponseFields.list(baseline.distinguishing())
                    + ", but has no new ID" + effects.advice());
        }
        return baseline.distinguishing().isEmpty()
                ? Judgement.inconclusive(Baseline.ALL_RESPONSES_ALIKE + effects.advice())
                : Judgement.passed("The same request under a fresh key got a new result: it differs in "
                        + ResponseFields.list(baseline.distinguishing()) + ".");
    }

    private boolean showsNoSignOfARun() {
        return leftCountUnchanged() && baseline.distinguishing().isEmpty();
    }

    private boolean leftCountUnchanged() {
        return effects.isTrusted(baseline.fresh()) && baseline.fresh().growth() == 0;
    }
}

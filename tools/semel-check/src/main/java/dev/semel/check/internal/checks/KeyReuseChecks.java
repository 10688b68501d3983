package dev.semel.check.internal.checks;

import dev.semel.check.internal.checks.Baseline.Similarity;
import dev.semel.check.internal.checks.EffectCounter.CountResult;
import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Header;
import dev.semel.check.internal.http.Request;
import java.util.List;
import java.util.function.Supplier;

/**
 * The checks that use a key for a request that it does not belong to. Each also sends that request under a key of its
 * own, as a control: a refusal proves nothing if the request is refused anyway.
 */
record KeyReuseChecks(Plan plan, Client client, EffectCounter effects, Baseline baseline) {
    Supplier<Judgement> changedBody() {
        if (plan.changed().isEmpty()) {
            return () -> plan.request().body().length == 0
                    ? Judgement.skipped("The request has no body.")
                    : Judgement.inconclusive("The body has no value that is simple to change. Give a changed body.");
        }
        Request changed = plan.changed().get();
        Request sameKey = baseline.first().first().request().withBody(changed.body());
        Trial reuse = effects.expectingNone(() -> List.of(client.send("The changed body", sameKey)));
        Trial control = effects.expectingOne("The changed body under a fresh key", changed.with(plan.freshKey()));
        return () -> judgeChangedBody(reuse, control).withEvidence(baseline.first(), reuse, control);
    }

    private Judgement judgeChangedBody(Trial reuse, Trial control) {
        Exchange first = baseline.first().first();
        Exchange changed = reuse.first();
        CountResult count = effects.compare(reuse, 0);
        if (count == CountResult.EXTRA) {
            return Judgement.failed(
                    "A used key took effect again with a changed body: " + effects.describeExtra(reuse, 0));
        }
        if (changed.succeeded()) {
            Similarity similarity = baseline.compare(first, changed);
            boolean resembles = similarity == Similarity.SAME || similarity == Similarity.ALTERED;
            if ((count == CountResult.EXACT && resembles) || isReplay(first, changed, control.first())) {
                return Judgement.failed(
                        "A changed body was answered with the old result, so its sender wrongly thinks that it ran.");
            }
            if (count == CountResult.EXACT) {
                return Judgement.warning(changed.outcome() + " and had no effect. The draft asks for 422.");
            }
            return similarity == Similarity.NEW
                    ? Judgement.failed("A used key ran again with a changed body, instead of being refused.")
                    : Judgement.inconclusive(
                            changed.outcome() + " instead of 422, but nothing shows whether it ran" + effects.advice());
        }
        if (!changed.response().isRefusal()) {
            return Judgement.inconclusive(changed.outcome() + ", which is neither a refusal of the key nor a result.");
        }
        if (!control.first().succeeded()) {
            return Judgement.inconclusive(control.first().outcome()
                    + ", so its refusal under a used key proves nothing. Give a changed body that is valid.");
        }
        return changed.status() == 422
                ? Judgement.passed(
                        "A changed body was refused with 422 under a used key, and accepted under a fresh one.")
                : Judgement.warning(changed.outcome() + " under a used key. That is safe, but the draft asks for 422.");
    }

    /** The first user sends a new request, since both users' very first results may be number 1. */
    Supplier<Judgement> otherUser() {
        Request other = plan.otherUser().orElseThrow();
        List<Header> key = plan.freshKey();
        Trial control = effects.expectingOne("The second user's own request", other.with(plan.freshKey()));
        if (!control.first().succeeded()) {
            return () -> Judgement.inconclusive(control.first().outcome() + ". Give credentials that work.")
                    .withEvidence(control);
        }
        Trial owner =
                effects.expectingOne("The first user's request", plan.request().with(key));
        Trial reuse = effects.expectingOne("The second user with the same key", other.with(key));
        return () -> judgeOtherUser(owner.first(), reuse, control).withEvidence(owner, reuse);
    }

    private Judgement judgeOtherUser(Exchange owner, Trial reuse, Trial control) {
        Exchange other = reuse.first();
        if (!owner.succeeded()) {
            return Judgement.inconclusive(owner.outcome() + ".");
        }
        // The effects URL may count only the first user's effects.
        CountResult count =
                effects.compare(control, 1) == CountResult.EXACT ? effects.compare(reuse, 1) : CountResult.UNKNOWN;
        if (baseline.quotes(owner, other) || (other.succeeded() && isReplay(owner, other, control.first()))) {
            return Judgement.failed("A second user who sent the same key was shown the first user's result.");
        }
        if (!other.succeeded()) {
            return other.response().isRefusal() || other.status() == 403
                    ? Judgement.passed(other.outcome() + ", and not the first user's response.")
                    : Judgement.inconclusive(other.outcome() + ".");
        }
        if (count == CountResult.MISSING) {
            return Judgement.failed(
                    "A second user's request succeeded without effect, because of the first user's key.");
        }
        Similarity similarity = baseline.compare(owner, other);
        if (similarity == Similarity.ALTERED) {
            return Judgement.failed("A second user who sent the same key was given the first user's ID.");
        }
        return count == CountResult.EXACT || similarity == Similarity.NEW || isOwnResult(owner, other, control.first())
                ? Judgement.passed("A second user who sent the same key got a result of their own.")
                : Judgement.inconclusive("The answers do not show whose result the second user got" + effects.advice());
    }

    /** Returns whether the response is the original's, although a new run would have given a different one. */
    private boolean isReplay(Exchange original, Exchange reuse, Exchange control) {
        boolean runsDiffer = !baseline.distinguishing().isEmpty()
                || (control.succeeded()
                        && !baseline.differences(original, control).isEmpty());
        return reuse.response().isMarkedAsReplay()
                || (runsDiffer && baseline.compare(original, reuse) == Similarity.SAME);
    }

    private boolean isOwnResult(Exchange owner, Exchange other, Exchange control) {
        return baseline.differences(control, other).isEmpty()
                && !baseline.differences(owner, other).isEmpty();
    }
}

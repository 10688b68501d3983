package dev.semel.check.internal.checks;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.SKIPPED;
import static dev.semel.check.Verdict.WARNING;

import dev.semel.check.internal.checks.Baseline.Likeness;
import dev.semel.check.internal.checks.EffectCounter.Tally;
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
final class KeyReuseChecks {
    private final Plan plan;
    private final Client client;
    private final EffectCounter effects;
    private final Baseline baseline;

    KeyReuseChecks(Plan plan, Client client, EffectCounter effects, Baseline baseline) {
        this.plan = plan;
        this.client = client;
        this.effects = effects;
        this.baseline = baseline;
    }

    Supplier<Judgement> changedBody() {
        if (plan.changed().isEmpty()) {
            return () -> plan.request().body().length == 0
                    ? Judgement.of(SKIPPED, "The request has no body.")
                    : Judgement.of(
                            INCONCLUSIVE, "The body has no value that is simple to change. Give a changed body.");
        }
        Request changed = plan.changed().get();
        Request sameKey = baseline.first().first().request().withBody(changed.body());
        Trial reuse = effects.expectingNone(() -> List.of(client.send("The changed body", sameKey)));
        Trial control = effects.expectingOne(
                () -> List.of(client.send("The changed body under a fresh key", changed.with(plan.freshKey()))));
        return () -> {
            Judgement judgement = judgeChangedBody(reuse, control);
            return Judgement.of(judgement.verdict(), judgement.reason(), baseline.first(), reuse, control);
        };
    }

    private Judgement judgeChangedBody(Trial reuse, Trial control) {
        Exchange first = baseline.first().first();
        Exchange changed = reuse.first();
        Tally tally = effects.tally(reuse, 0);
        if (tally == Tally.SURPLUS) {
            return Judgement.of(
                    FAILED, "A used key took effect again with a changed body: " + effects.surplus(reuse, 0));
        }
        if (changed.succeeded()) {
            Likeness likeness = baseline.compare(first, changed);
            boolean resembles = likeness == Likeness.SAME || likeness == Likeness.ALTERED;
            if ((tally == Tally.EXACT && resembles) || isReplay(first, changed, control.first())) {
                return Judgement.of(
                        FAILED,
                        "A changed body was answered with the old result, so its sender believes in something that never happened.");
            }
            if (tally == Tally.EXACT) {
                return Judgement.of(WARNING, changed.outcome() + " and had no effect. The draft asks for 422.");
            }
            return likeness == Likeness.NEW
                    ? Judgement.of(FAILED, "A used key ran again with a changed body, instead of being refused.")
                    : Judgement.of(
                            INCONCLUSIVE,
                            changed.outcome() + " instead of 422, but nothing shows whether it ran" + effects.advice());
        }
        if (!changed.answer().isRefusal()) {
            return Judgement.of(
                    INCONCLUSIVE, changed.outcome() + ", which is neither a refusal of the key nor a result.");
        }
        if (!control.first().succeeded()) {
            return Judgement.of(
                    INCONCLUSIVE,
                    control.first().outcome()
                            + ", so its refusal under a used key proves nothing. Give a changed body that is valid.");
        }
        return changed.answer().status() == 422
                ? Judgement.of(
                        PASSED, "A changed body was refused with 422 under a used key, and accepted under a fresh one.")
                : Judgement.of(
                        WARNING, changed.outcome() + " under a used key. That is safe, but the draft asks for 422.");
    }

    /** The first user sends a new request, since both users' very first results may be number 1. */
    Supplier<Judgement> otherUser() {
        Request other = plan.otherUser().orElseThrow();
        List<Header> key = plan.freshKey();
        Trial control = effects.expectingOne(
                () -> List.of(client.send("The second user's own request", other.with(plan.freshKey()))));
        if (!control.first().succeeded()) {
            return () ->
                    Judgement.of(INCONCLUSIVE, control.first().outcome() + ". Give credentials that work.", control);
        }
        Trial owner = effects.expectingOne(() ->
                List.of(client.send("The first user's request", plan.request().with(key))));
        Trial reuse =
                effects.expectingOne(() -> List.of(client.send("The second user with the same key", other.with(key))));
        return () -> {
            Judgement judgement = judgeOtherUser(owner.first(), reuse, control);
            return Judgement.of(judgement.verdict(), judgement.reason(), owner, reuse);
        };
    }

    private Judgement judgeOtherUser(Exchange owner, Trial reuse, Trial control) {
        Exchange other = reuse.first();
        if (!owner.succeeded()) {
            return Judgement.of(INCONCLUSIVE, owner.outcome() + ".");
        }
        // The count may be the first user's alone.
        Tally tally = effects.tally(control, 1) == Tally.EXACT ? effects.tally(reuse, 1) : Tally.UNKNOWN;
        if (baseline.quotes(owner, other) || (other.succeeded() && isReplay(owner, other, control.first()))) {
            return Judgement.of(FAILED, "A second user who sent the same key was shown the first user's result.");
        }
        if (!other.succeeded()) {
            return other.answer().isRefusal() || other.answer().status() == 403
                    ? Judgement.of(PASSED, other.outcome() + ", and not the first user's response.")
                    : Judgement.of(INCONCLUSIVE, other.outcome() + ".");
        }
        if (tally == Tally.MISSING) {
            return Judgement.of(
                    FAILED, "A second user's request succeeded without effect, because of the first user's key.");
        }
        Likeness likeness = baseline.compare(owner, other);
        if (likeness == Likeness.ALTERED) {
            return Judgement.of(FAILED, "A second user who sent the same key was given the first user's ID.");
        }
        return tally == Tally.EXACT || likeness == Likeness.NEW || isOwnResult(owner, other, control.first())
                ? Judgement.of(PASSED, "A second user who sent the same key got a result of their own.")
                : Judgement.of(
                        INCONCLUSIVE, "The answers do not show whose result the second user got" + effects.advice());
    }

    /** Whether an answer is the original's, where a run would have given another. */
    private boolean isReplay(Exchange original, Exchange reuse, Exchange control) {
        boolean runsDiffer = !baseline.telling().isEmpty()
                || (control.succeeded()
                        && !baseline.differences(original, control).isEmpty());
        return reuse.answer().isMarkedAsReplay() || (runsDiffer && baseline.compare(original, reuse) == Likeness.SAME);
    }

    private boolean isOwnResult(Exchange owner, Exchange other, Exchange control) {
        return baseline.differences(control, other).isEmpty()
                && !baseline.differences(owner, other).isEmpty();
    }
}

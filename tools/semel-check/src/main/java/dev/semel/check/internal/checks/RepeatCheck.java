package dev.semel.check.internal.checks;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.WARNING;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.check.internal.checks.EffectCounter.Tally;
import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.JsonValues;
import dev.semel.check.internal.http.Request;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The check that a repeated PUT or DELETE leaves the state that the first left. A GET of its URL shows the state. */
final class RepeatCheck {
    static final int REQUESTS = 6;

    private static final Pattern BOOKKEEPING = Pattern.compile("(?i).*/_?(\\w*version|rev(ision)?|etag|generation|v)");

    private final Plan plan;
    private final Client client;
    private final EffectCounter effects;
    private final Request request;
    private final Exchange original;
    private final Trial first;

    /** Sends the first request. It has a key only if the user's had one, and then the repeats have the same. */
    RepeatCheck(Plan plan, Client client, EffectCounter effects) {
        this.plan = plan;
        this.client = client;
        this.effects = effects;
        request = plan.givenKey().isPresent() ? plan.withFreshKey() : plan.request();
        original = client.send("The state at first", plan.request().reading("GET"));
        first = effects.expectingOne(() -> List.of(client.send("The first request", request)));
    }

    Exchange first() {
        return first.first();
    }

    Supplier<Judgement> check() {
        Exchange once = client.send("The state after one", original.request());
        Exchange untouched = client.send("The state, read again", original.request());
        // The state is read after one repeat, since a second would undo a toggle.
        Trial repeat = effects.expectingNone(() ->
                List.of(client.send("The repeat", request), client.send("The state after two", original.request())));
        return () -> {
            Judgement judgement = judge(once, untouched, repeat);
            return Judgement.of(
                    judgement.verdict(), judgement.reason(), first, Trial.uncounted(List.of(untouched)), repeat);
        };
    }

    private Judgement judge(Exchange once, Exchange untouched, Trial repeat) {
        String repeated = "A repeated " + request.method();
        Tally tally = effects.tally(repeat, 0);
        if (tally == Tally.SURPLUS) {
            return Judgement.of(FAILED, repeated + " took effect again: " + effects.surplus(repeat, 0));
        }
        Exchange twice = repeat.last();
        boolean visible = (original.answer().isOk() || once.answer().isOk())
                && Stream.of(once, untouched, twice).allMatch(RepeatCheck::showsState);
        Set<String> restless = visible ? changes(once, untouched) : Set.of();
        Set<String> changed = new LinkedHashSet<>(visible ? changes(untouched, twice) : Set.of());
        changed.removeAll(restless);
        boolean deferred = first().answer().isDeferred();
        if (!changed.stream().allMatch(BOOKKEEPING.asMatchPredicate())) {
            if (deferred || changes(original, untouched).isEmpty()) {
                return Judgement.of(
                        INCONCLUSIVE,
                        "The state changed in " + ResponseFields.list(changed)
                                + " after the repeat, but that may be the first request's work, done late.");
            }
            return Judgement.of(
                    restless.isEmpty() ? FAILED : INCONCLUSIVE,
                    repeated + " left another state: it differs in " + ResponseFields.list(changed)
                            + (restless.isEmpty() ? "." : ". But the state also changes by itself."));
        }
        if (repeat.first().answer().isTurnedAway()) {
            return Judgement.of(INCONCLUSIVE, repeat.first().outcome() + ".");
        }
        boolean counted = tally == Tally.EXACT && first.growth() != 0;
        if (!counted && deferred) {
            return Judgement.of(
                    INCONCLUSIVE, first().outcome() + ", so the state may not be final yet" + effects.advice());
        }
        if (!counted && !(visible && reflectsTheRequest(once))) {
            return Judgement.of(INCONCLUSIVE, "A GET of the URL does not show what the request did" + effects.advice());
        }
        if (!counted && !restless.isEmpty()) {
            return Judgement.of(
                    INCONCLUSIVE,
                    "The state changes by itself, in " + ResponseFields.list(restless) + effects.advice());
        }
        if (!changed.isEmpty()) {
            return Judgement.of(
                    WARNING, repeated + " left the same state, but for " + ResponseFields.list(changed) + ".");
        }
        return repeat.first().answer().isDoubtful()
                ? Judgement.of(WARNING, repeat.first().outcome() + ", though it left the same state.")
                : Judgement.of(PASSED, repeated + " left the state that the first left.");
    }

    /** Whether the first request changed it; or it holds what was sent, as it will from an earlier run. */
    private boolean reflectsTheRequest(Exchange state) {
        String sent = new String(request.body(), UTF_8).strip();
        String held = state.answer().body();
        return !changes(original, state).isEmpty()
                || (!sent.isEmpty() && held.contains(sent))
                || !Collections.disjoint(members(sent), members(held));
    }

    private static Set<String> members(String json) {
        return JsonValues.values(json).stream()
                .filter(value -> value.token().isScalarValue())
                .map(value -> value.name() + "=" + value.text())
                .collect(Collectors.toSet());
    }

    private static boolean showsState(Exchange read) {
        return read.answer().isOk()
                || read.answer().status() == 404
                || read.answer().status() == 410;
    }

    private Set<String> changes(Exchange earlier, Exchange later) {
        if (earlier.answer().isOk() != later.answer().isOk()) {
            return Set.of("whether the resource exists");
        }
        return earlier.answer().isOk()
                ? new ResponseFields(earlier, plan.keyHeader())
                        .differingFrom(new ResponseFields(later, plan.keyHeader()))
                : Set.of();
    }
}

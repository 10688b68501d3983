package dev.semel.check.internal.checks;

import dev.semel.check.internal.checks.EffectCounter.CountResult;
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

    private static final Pattern VERSION_FIELD =
            Pattern.compile("(?i).*/_?(\\w*version|rev(ision)?|etag|generation|v)");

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
        first = effects.expectingOne("The first request", request);
    }

    Exchange first() {
        return first.first();
    }

    Supplier<Judgement> check() {
        Exchange once = client.send("The state after one", original.request());
        Exchange readAgain = client.send("The state, read again", original.request());
        // The state is read after one repeat, since a second would undo a toggle.
        Trial repeat = effects.expectingNone(() ->
                List.of(client.send("The repeat", request), client.send("The state after two", original.request())));
        return () -> judge(once, readAgain, repeat).withEvidence(first, Trial.uncounted(readAgain), repeat);
    }

    private Judgement judge(Exchange once, Exchange readAgain, Trial repeat) {
        String repeated = "A repeated " + request.method();
        CountResult count = effects.compare(repeat, 0);
        if (count == CountResult.EXTRA) {
            return Judgement.failed(repeated + " took effect again: " + effects.describeExtra(repeat, 0));
        }
        Exchange twice = repeat.last();
        boolean visible = (original.response().isOk() || once.response().isOk())
                && Stream.of(once, readAgain, twice)
                        .map(Exchange::response)
                        .allMatch(it -> it.isOk() || it.isNotFound());
        Set<String> selfChanging = visible ? changes(once, readAgain) : Set.of();
        Set<String> changed = new LinkedHashSet<>(visible ? changes(readAgain, twice) : Set.of());
        changed.removeAll(selfChanging);
        boolean deferred = first().response().isDeferred();
        if (!changed.stream().allMatch(VERSION_FIELD.asMatchPredicate())) {
            if (deferred || changes(original, readAgain).isEmpty()) {
                return Judgement.inconclusive("The state changed in " + ResponseFields.list(changed)
                        + " after the repeat, but that may be the first request's work, done late.");
            }
            String reason = repeated + " left another state: it differs in " + ResponseFields.list(changed) + ".";
            return selfChanging.isEmpty()
                    ? Judgement.failed(reason)
                    : Judgement.inconclusive(reason + " But the state also changes by itself.");
        }
        if (repeat.first().response().isStoppedEarly()) {
            return Judgement.inconclusive(repeat.first().outcome() + ".");
        }
        boolean counted = count == CountResult.EXACT && first.growth() != 0;
        if (!counted && deferred) {
            return Judgement.inconclusive(first().outcome() + ", so the state may not be final yet" + effects.advice());
        }
        if (!counted && !(visible && reflectsTheRequest(once))) {
            return Judgement.inconclusive("A GET of the URL does not show what the request did" + effects.advice());
        }
        if (!counted && !selfChanging.isEmpty()) {
            return Judgement.inconclusive(
                    "The state changes by itself, in " + ResponseFields.list(selfChanging) + effects.advice());
        }
        if (!changed.isEmpty()) {
            return Judgement.warning(
                    repeated + " left the same state, except for " + ResponseFields.list(changed) + ".");
        }
        return repeat.first().response().isDoubtful()
                ? Judgement.warning(repeat.first().outcome() + ", though it left the same state.")
                : Judgement.passed(repeated + " left the state that the first left.");
    }

    /** Returns whether the first request changed the state, or the state holds what an earlier run already sent. */
    private boolean reflectsTheRequest(Exchange state) {
        String sent = request.text().strip();
        String held = state.response().body();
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

    private Set<String> changes(Exchange earlier, Exchange later) {
        if (earlier.response().isOk() != later.response().isOk()) {
            return Set.of("whether the resource exists");
        }
        return earlier.response().isOk() ? ResponseFields.differences(earlier, later, plan.keyHeader()) : Set.of();
    }
}

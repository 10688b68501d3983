package dev.semel.check.internal.checks;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.SKIPPED;
import static dev.semel.check.Verdict.WARNING;

import dev.semel.check.internal.checks.EffectCounter.Tally;
import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Header;
import dev.semel.check.internal.http.Request;
import dev.semel.check.internal.http.Response;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What GET, HEAD and OPTIONS promise, at the request's URL. */
final class SafeMethodChecks {
    static final int REQUESTS = 4;

    private final Plan plan;
    private final EffectCounter effects;
    private final Trial trial;
    private final Exchange get;
    private final Exchange head;
    private final Exchange options;
    private final Exchange getAgain;

    /** Sends the requests. */
    SafeMethodChecks(Plan plan, Client client, EffectCounter effects) {
        this.plan = plan;
        this.effects = effects;
        Request request = plan.request();
        Request read = request.method().equals("GET") ? request : request.reading("GET");
        trial = effects.expectingNone(() -> List.of(
                client.send("GET", read),
                client.send("HEAD", request.reading("HEAD")),
                client.send("OPTIONS", request.reading("OPTIONS")),
                client.send("The second GET", read)));
        get = trial.first();
        head = trial.exchanges().get(1);
        options = trial.exchanges().get(2);
        getAgain = trial.last();
    }

    /** The first request with this one of the three methods. */
    Exchange exchange(String method) {
        return trial.exchanges().stream()
                .filter(exchange -> exchange.request().method().equals(method))
                .findFirst()
                .orElseThrow();
    }

    Judgement changeNothing() {
        Tally tally = effects.tally(trial, 0);
        if (tally == Tally.SURPLUS) {
            return Judgement.of(FAILED, "GET, HEAD or OPTIONS had an effect: " + effects.surplus(trial, 0), trial);
        }
        if (get.answer().isOk()
                && (getAgain.answer().status() == 404 || getAgain.answer().status() == 410)) {
            return Judgement.of(FAILED, "Reading the resource removed it. " + getAgain.outcome() + ".", trial);
        }
        Optional<Exchange> blocked = trial.exchanges().stream()
                .filter(exchange ->
                        !exchange.answer().arrived() || exchange.answer().status() == 429)
                .findFirst()
                .or(() -> Optional.of(get).filter(exchange -> isBlocked(exchange.answer())));
        if (blocked.isPresent()) {
            return Judgement.of(INCONCLUSIVE, blocked.get().outcome() + ".", trial);
        }
        if (tally == Tally.EXACT) {
            return Judgement.of(PASSED, "GET, HEAD and OPTIONS left the count of effects as it was.");
        }
        if (get.answer().isUnserved()) {
            return withoutGet();
        }
        Set<String> differing =
                new ResponseFields(get, plan.keyHeader()).differingFrom(new ResponseFields(getAgain, plan.keyHeader()));
        String seen = differing.isEmpty()
                ? "Two GETs agree, but an effect elsewhere would not show in them"
                : "Two GETs differ in " + ResponseFields.list(differing) + ", which may or may not be their doing";
        return Judgement.of(INCONCLUSIVE, seen + effects.advice(), trial);
    }

    Judgement headAgreesWithGet() {
        Trial evidence = Trial.uncounted(List.of(get, head));
        if (get.answer().isUnserved()) {
            return withoutGet();
        }
        if (!get.succeeded() || head.answer().isTurnedAway()) {
            return Judgement.of(INCONCLUSIVE, get.outcome() + ", and " + head.outcome() + ".", evidence);
        }
        if (head.answer().status() != get.answer().status()) {
            return Judgement.of(WARNING, get.outcome() + ", but " + head.outcome() + ".", evidence);
        }
        boolean steady = get.answer().body().equals(getAgain.answer().body());
        return Stream.of("Content-Type", "Content-Length", "ETag", "Last-Modified")
                .filter(name -> (steady || name.equals("Content-Type")) && disagreeOn(name))
                .findFirst()
                .map(name -> Judgement.of(WARNING, "HEAD and GET disagree on " + name + ".", evidence))
                .orElse(Judgement.of(PASSED, "HEAD has the status and headers of GET."));
    }

    Judgement optionsGivesAllow() {
        Trial evidence = Trial.uncounted(List.of(options));
        Response answer = options.answer();
        Optional<String> allow = answer.header("Allow").filter(any -> answer.isOk() || answer.status() == 405);
        if (allow.isPresent()) {
            String method = plan.request().method();
            String listed = answer.headers().stream()
                    .filter(header -> header.is("Allow"))
                    .map(Header::value)
                    .collect(Collectors.joining(", "));
            return method.equals("OPTIONS")
                            || List.of(listed.split("\\s*,\\s*", -1)).contains(method)
                    ? Judgement.of(PASSED, "OPTIONS gives Allow: " + listed + ".")
                    : Judgement.of(WARNING, "The Allow header leaves out " + method + ".", evidence);
        }
        if (answer.isUnserved() && plan.kind() == Plan.Kind.KEYED) {
            return Judgement.of(SKIPPED, "The URL does not serve OPTIONS.");
        }
        return isBlocked(answer)
                ? Judgement.of(INCONCLUSIVE, options.outcome() + ".", evidence)
                : Judgement.of(WARNING, options.outcome() + ", with no Allow header.", evidence);
    }

    /** HEAD may leave out a header that only making the body would give. */
    private boolean disagreeOn(String name) {
        Optional<String> ofHead = head.answer().header(name);
        Optional<String> ofGet = get.answer().header(name);
        return ofHead.isPresent() && ofGet.isPresent() && !ofHead.get().equalsIgnoreCase(ofGet.get());
    }

    private static boolean isBlocked(Response answer) {
        return answer.isTurnedAway() || (answer.isDoubtful() && !answer.isUnserved());
    }

    private static Judgement withoutGet() {
        return Judgement.of(SKIPPED, "The URL does not serve GET.");
    }
}

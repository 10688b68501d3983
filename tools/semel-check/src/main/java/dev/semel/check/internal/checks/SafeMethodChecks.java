package dev.semel.check.internal.checks;

import dev.semel.check.internal.checks.EffectCounter.CountResult;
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

/** The checks that GET, HEAD and OPTIONS at the request's URL behave as HTTP requires. */
final class SafeMethodChecks {
    static final int REQUESTS = 4;

    private static final Judgement NO_GET = Judgement.skipped("The URL does not serve GET.");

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

    /** Returns the first exchange with this method. */
    Exchange exchange(String method) {
        return trial.exchanges().stream()
                .filter(exchange -> exchange.request().method().equals(method))
                .findFirst()
                .orElseThrow();
    }

    Judgement changeNothing() {
        return judgeEffects().withEvidence(trial);
    }

    Judgement headAgreesWithGet() {
        return judgeHead().withEvidence(Trial.uncounted(get, head));
    }

    Judgement optionsGivesAllow() {
        return judgeOptions().withEvidence(Trial.uncounted(options));
    }

    private Judgement judgeEffects() {
        CountResult count = effects.compare(trial, 0);
        if (count == CountResult.EXTRA) {
            return Judgement.failed("GET, HEAD or OPTIONS had an effect: " + effects.describeExtra(trial, 0));
        }
        if (get.response().isOk() && getAgain.response().isNotFound()) {
            return Judgement.failed("Reading the resource removed it. " + getAgain.outcome() + ".");
        }
        Optional<Exchange> blocked = trial.exchanges().stream()
                .filter(exchange -> !exchange.response().arrived() || exchange.status() == 429)
                .findFirst()
                .or(() -> Optional.of(get).filter(exchange -> isBlocked(exchange.response())));
        if (blocked.isPresent()) {
            return Judgement.inconclusive(blocked.get().outcome() + ".");
        }
        if (count == CountResult.EXACT) {
            return Judgement.passed("GET, HEAD and OPTIONS left the count of effects as it was.");
        }
        if (get.response().isUnsupported()) {
            return NO_GET;
        }
        Set<String> differing = ResponseFields.differences(get, getAgain, plan.keyHeader());
        String seen = differing.isEmpty()
                ? "Two GETs agree, but an effect elsewhere would not show in them"
                : "Two GETs differ in " + ResponseFields.list(differing) + ", which they may or may not have caused";
        return Judgement.inconclusive(seen + effects.advice());
    }

    private Judgement judgeHead() {
        if (get.response().isUnsupported()) {
            return NO_GET;
        }
        if (!get.succeeded() || head.response().isStoppedEarly()) {
            return Judgement.inconclusive(get.outcome() + ", and " + head.outcome() + ".");
        }
        if (head.status() != get.status()) {
            return Judgement.warning(get.outcome() + ", but " + head.outcome() + ".");
        }
        boolean steady = get.response().body().equals(getAgain.response().body());
        return Stream.of("Content-Type", "Content-Length", "ETag", "Last-Modified")
                .filter(name -> (steady || name.equals("Content-Type")) && disagreeOn(name))
                .findFirst()
                .map(name -> Judgement.warning("HEAD and GET disagree on " + name + "."))
                .orElse(Judgement.passed("HEAD has the status and headers of GET."));
    }

    private Judgement judgeOptions() {
        Response response = options.response();
        Optional<String> allow = response.header("Allow").filter(any -> response.isOk() || response.status() == 405);
        if (allow.isPresent()) {
            String method = plan.request().method();
            String listed = response.headers().stream()
                    .filter(header -> header.is("Allow"))
                    .map(Header::value)
                    .collect(Collectors.joining(", "));
            return method.equals("OPTIONS")
                            || List.of(listed.split("\\s*,\\s*", -1)).contains(method)
                    ? Judgement.passed("OPTIONS gives Allow: " + listed + ".")
                    : Judgement.warning("The Allow header leaves out " + method + ".");
        }
        if (response.isUnsupported() && plan.kind() == Plan.Kind.KEYED) {
            return Judgement.skipped("The URL does not serve OPTIONS.");
        }
        return isBlocked(response)
                ? Judgement.inconclusive(options.outcome() + ".")
                : Judgement.warning(options.outcome() + ", with no Allow header.");
    }

    /** HEAD may leave out a header whose value depends on making the body. */
    private boolean disagreeOn(String name) {
        Optional<String> ofHead = head.response().header(name);
        Optional<String> ofGet = get.response().header(name);
        return ofHead.isPresent() && ofGet.isPresent() && !ofHead.get().equalsIgnoreCase(ofGet.get());
    }

    private static boolean isBlocked(Response response) {
        return response.isStoppedEarly() || (response.isDoubtful() && !response.isUnsupported());
    }
}

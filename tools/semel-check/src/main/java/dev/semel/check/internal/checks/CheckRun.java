package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.JsonValues;
import dev.semel.check.internal.http.Request;
import dev.semel.check.internal.report.CheckResult;
import dev.semel.check.internal.report.RunResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs the checks that apply, in order. Each check sends its requests and returns a supplier of its judgement. The
 * suppliers are called at the end, when it is known whether the {@link EffectCounter} can be trusted.
 */
public final class CheckRun {
    private static final List<String> KEY_CHECKS =
            List.of("fresh-key", "retry", "race", "hang-up", "changed-body", "other-user", "cancel");
    private static final List<String> METHOD_CHECKS = List.of("safe-methods", "head", "options");

    private final Plan plan;
    private final Client client;
    private final Consumer<String> progress;
    private final EffectCounter effects;
    private final Transcript transcript;
    private final Map<String, Supplier<Judgement>> checks = new LinkedHashMap<>();

    public CheckRun(Plan plan, Consumer<String> progress) {
        this.plan = plan;
        this.client = new Client(plan.timeout(), plan.tls());
        this.progress = progress;
        this.effects = new EffectCounter(plan, client);
        this.transcript = new Transcript(plan);
    }

    public RunResult run() {
        progress.accept(notice());
        effects.open();
        switch (plan.kind()) {
            case KEYED -> checkKeys();
            case IDEMPOTENT -> checkRepeat();
            case SAFE -> isAccepted(checkSafeMethods().exchange(plan.request().method()), METHOD_CHECKS.stream());
        }
        if (plan.kind() != Plan.Kind.KEYED && plan.otherUser().isPresent()) {
            checks.put("other-user", () -> Judgement.skipped("Keys are checked for POST and PATCH."));
        }
        effects.close();
        effects.problem().ifPresent(problem -> checks.put("effects", () -> problem));
        List<CheckResult> results = checks.entrySet().stream()
                .map(check -> transcript.result(check.getKey(), check.getValue().get()))
                .toList();
        return new RunResult(transcript.name(plan.request()), client.requests(), results);
    }

    private String notice() {
        int requests = SafeMethodChecks.REQUESTS;
        int trials = 1;
        String expected = "";
        if (plan.kind() == Plan.Kind.IDEMPOTENT) {
            requests += RepeatCheck.REQUESTS;
            trials += 2;
        } else if (plan.kind() == Plan.Kind.KEYED) {
            int changed = plan.changed().isPresent() ? 1 : 0;
            int singles = 2
                    + changed
                    + (plan.otherUser().isPresent() ? 3 : 0)
                    + (plan.effects().isPresent() ? 1 : 0);
            int operations = singles + plan.rounds() + HangUpCheck.TRIALS;
            requests += singles
                    + changed
                    + DuplicateChecks.RETRIES
                    + plan.rounds() * plan.racers()
                    + HangUpCheck.MAX_REQUESTS;
            trials += operations + changed + 1;
            requests += CancelCheck.maxRequests(plan);
            trials += CancelCheck.TRIALS + plan.rounds();
            expected = ": up to " + (operations + plan.rounds())
                    + " operations if the endpoint is correct, and more if it is not";
        }
        int readings = 3 + trials * EffectCounter.READINGS;
        String reads = plan.effects()
                .map(read -> ", and reading " + transcript.url(read) + " at most " + readings + " times")
                .orElse("");
        return "These requests have real effects%s. Sending at most %s to %s%s."
                .formatted(expected, requests, transcript.url(plan.request()), reads);
    }

    private void checkKeys() {
        progress.accept("Checking fresh-key");
        Trial first = sendFresh("The first request");
        if (!isAccepted(first.first(), Stream.concat(KEY_CHECKS.stream(), METHOD_CHECKS.stream()))) {
            return;
        }
        Baseline baseline = new Baseline(plan.keyHeader(), first, sendFresh("The same request under a fresh key"));
        FreshKeyCheck freshKey = new FreshKeyCheck(effects, baseline);
        DuplicateChecks duplicates = new DuplicateChecks(plan, client, effects, baseline);
        KeyReuseChecks reuse = new KeyReuseChecks(plan, client, effects, baseline);
        checks.put("fresh-key", freshKey::judge);
        check("retry", duplicates::retry);
        checkIfRepeatable(freshKey, "race", duplicates::race);
        checkIfRepeatable(freshKey, "hang-up", new HangUpCheck(plan, client, effects, baseline)::check);
        check("changed-body", reuse::changedBody);
        if (plan.otherUser().isPresent()) {
            checkIfRepeatable(freshKey, "other-user", reuse::otherUser);
        } else {
            checks.put("other-user", () -> Judgement.skipped("No second user's credentials were given."));
        }
        if (freshKey.mayHaveRun()) {
            check("cancel", new CancelCheck(plan, client, effects, baseline)::check);
        } else {
            checks.put("cancel", () -> Judgement.skipped("Not tried, because a fresh key did not run."));
        }
        checkSafeMethods();
        if (effects.isReading() && freshKey.mayHaveRun()) {
            sendFresh("A last request, to see that the count still grows");
        }
    }

    /** A resource is read after a PUT has made it, and before a DELETE has removed it. */
    private void checkRepeat() {
        boolean deletes = plan.request().method().equals("DELETE");
        if (deletes) {
            checkSafeMethods();
        }
        progress.accept("Checking repeat");
        RepeatCheck repeat = new RepeatCheck(plan, client, effects);
        if (isAccepted(repeat.first(), Stream.concat(Stream.of("repeat"), METHOD_CHECKS.stream()))) {
            checks.put("repeat", repeat.check());
            if (!deletes) {
                checkSafeMethods();
            }
        }
    }

    private SafeMethodChecks checkSafeMethods() {
        progress.accept("Checking " + String.join(", ", METHOD_CHECKS));
        SafeMethodChecks reads = new SafeMethodChecks(plan, client, effects);
        checks.put("safe-methods", reads::changeNothing);
        checks.put("head", reads::headAgreesWithGet);
        checks.put("options", reads::optionsGivesAllow);
        return reads;
    }

    private void check(String name, Supplier<Supplier<Judgement>> check) {
        progress.accept("Checking " + name);
        checks.put(name, check.get());
    }

    private void checkIfRepeatable(FreshKeyCheck freshKey, String name, Supplier<Supplier<Judgement>> check) {
        if (freshKey.mayHaveRun()) {
            check(name, check);
        } else {
            checks.put(name, () -> Judgement.inconclusive("Not tried, because a fresh key did not run."));
        }
    }

    private Trial sendFresh(String label) {
        Trial trial = effects.expectingOne(label, plan.withFreshKey());
        effects.calibrate(trial);
        return trial;
    }

    /** Returns whether the first request succeeded. If not, marks each check that has not failed as inconclusive. */
    private boolean isAccepted(Exchange first, Stream<String> names) {
        if (!first.response().arrived()) {
            String problem = transcript.name(first.request()) + " got "
                    + transcript.safe(first.response().summary());
            throw new UncheckedIOException(problem, new IOException(problem));
        }
        if (first.succeeded()) {
            return true;
        }
        List<String> all = names.toList();
        for (String name : all) {
            Judgement refused = name.equals(all.get(0))
                    ? Judgement.inconclusive(first.outcome() + ". " + adviceFor(first))
                            .withEvidence(Trial.uncounted(first))
                    : Judgement.inconclusive("The request as given does not succeed.");
            Supplier<Judgement> made = checks.getOrDefault(name, () -> refused);
            checks.put(name, () -> Judgement.worst(Stream.of(refused, made.get())));
        }
        return false;
    }

    private static String adviceFor(Exchange refused) {
        Request request = refused.request();
        boolean mislabelled = !JsonValues.values(request.text()).isEmpty()
                && !request.header("Content-Type").orElse("").contains("json");
        return switch (refused.status()) {
            case 401, 403 -> "Give credentials that work.";
            case 404, 405 -> "Check the URL and the method.";
            case 429 -> "Remove the rate limit for this user.";
            case 301, 302, 303, 307, 308 -> "Redirects are not followed: give the final URL, and sign in first.";
            default ->
                mislabelled
                        ? "The body is JSON, but its Content-Type does not say so."
                        : "Give a request that succeeds.";
        };
    }
}

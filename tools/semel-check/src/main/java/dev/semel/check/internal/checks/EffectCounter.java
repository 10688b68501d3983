package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Client;
import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Request;
import dev.semel.check.internal.http.Response;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the count of effects, and decides whether it can be trusted. The count may lag, move by itself, or stop at the
 * end of a page, and some of that shows only later. So make every trial first, then call {@link #close}, and only then
 * {@link #compare}.
 */
final class EffectCounter {
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final Duration MAX_IDLE_WATCH = Duration.ofSeconds(10);
    private static final int POLLS = 5;

    /** The most readings around one trial. */
    static final int READINGS = POLLS + 2;

    /** How a trial's effects compare with the expected number. */
    enum CountResult {
        EXACT,
        EXTRA,
        /** One was expected, and there was none. */
        MISSING,
        UNKNOWN
    }

    private final Plan plan;
    private final Client client;
    private final long opened = System.nanoTime();
    private EffectCount count = new EffectCount(0, false);
    /** How much one effect adds to the count, or 0 until that is known. */
    private long unit;

    private Duration lag = Duration.ZERO;
    private int missesInARow;
    /** An expected effect has not shown yet, so a later trial may count it as its own. */
    private boolean overdue;
    /** A fresh key has left the count as it was, so other requests may too. */
    private boolean stalled;

    private boolean sawExtra;
    private boolean reading;
    private boolean trusted = true;
    private @Nullable Judgement problem;

    EffectCounter(Plan plan, Client client) {
        this.plan = plan;
        this.client = client;
        this.reading = plan.effects().isPresent();
    }

    /** Takes the first reading. */
    void open() {
        read();
        requireUnchangedFor(PAUSE);
    }

    Trial expectingOne(String label, Request request) {
        return expectingOne(() -> List.of(client.send(label, request)));
    }

    /** Makes a trial that should have one effect, if any of its requests succeeds. */
    Trial expectingOne(Supplier<List<Exchange>> requests) {
        long before = count.value();
        List<Exchange> exchanges = requests.get();
        boolean expected = exchanges.stream().anyMatch(Exchange::succeeded);
        if (expected && missesInARow < 2) {
            awaitChangeFrom(before);
        }
        Trial trial = finishTrial(exchanges, before, 1);
        missesInARow = expected && unit > 0 && trial.growth() < unit ? missesInARow + 1 : 0;
        overdue |= missesInARow > 0;
        return trial;
    }

    /** Makes a trial that should have no effect. Waits for the full lag if no effect has been timed yet. */
    Trial expectingNone(Supplier<List<Exchange>> requests) {
        long before = count.value();
        List<Exchange> exchanges = requests.get();
        if (unit == 0) {
            awaitChangeFrom(before);
        }
        Trial trial = finishTrial(exchanges, before, 0);
        missesInARow = 0;
        overdue = false;
        return trial;
    }

    /** Learns from a request with a fresh key how much one effect adds. Each such request must add the same. */
    void calibrate(Trial fresh) {
        if (!fresh.counted() || !fresh.first().succeeded()) {
            return;
        }
        if (unit == 0 && fresh.growth() > 0) {
            unit = fresh.growth();
        } else if (unit == 0) {
            distrust(
                    "The count did not grow after a request that succeeded. It may count something else, be one"
                            + " page of a longer list, or lag by more than "
                            + plan.effectsLag().toMillis() + " ms",
                    fresh);
        } else if (fresh.growth() == 0) {
            stalled = true;
            note("The count stopped growing at " + fresh.after() + ", as one page of a longer list would", fresh);
        } else if (fresh.growth() != unit) {
            distrust(
                    "One request added " + unit + " to the count and another " + fresh.growth()
                            + ", so it lags or something else moves it",
                    fresh);
        }
    }

    /** After an extra effect, sends nothing for as long as the run took, to see whether the count moves by itself. */
    void close() {
        if (sawExtra) {
            requireUnchangedFor(Collections.min(List.of(Duration.ofNanos(System.nanoTime() - opened), MAX_IDLE_WATCH)));
        }
    }

    /** Compares. A count that did not grow is evidence only if it grew later, since it may have reached its limit. */
    CountResult compare(Trial trial, int expected) {
        if (!isTrusted(trial)) {
            return CountResult.UNKNOWN;
        }
        if (isExtra(trial, expected)) {
            return CountResult.EXTRA;
        }
        if (unit > 0 && count.value() <= trial.after()) {
            return CountResult.UNKNOWN;
        }
        if (trial.growth() == expected * unit) {
            return CountResult.EXACT;
        }
        return trial.growth() == 0 && !stalled ? CountResult.MISSING : CountResult.UNKNOWN;
    }

    boolean isTrusted(Trial trial) {
        return trusted && trial.counted();
    }

    boolean isReading() {
        return reading;
    }

    boolean mayBeAFullPage() {
        return count.mayBeAFullPage();
    }

    /** Returns what was wrong with the count, if anything. */
    Optional<Judgement> problem() {
        return Optional.ofNullable(problem);
    }

    /** Returns the end of a sentence that says why the responses alone decide nothing. */
    String advice() {
        return plan.effects().isEmpty()
                ? ". An effects URL would tell."
                : ", and the count of effects does not settle it.";
    }

    /** Describes an extra effect, in words that follow a colon. */
    String describeExtra(Trial trial, int expected) {
        return "the count of effects went from %s to %s, not %s."
                .formatted(trial.before(), trial.after(), trial.before() + expected * unit);
    }

    private Trial finishTrial(List<Exchange> exchanges, long before, int expected) {
        if (reading) {
            Client.pause(PAUSE.plus(lag.multipliedBy(2)));
            read();
        }
        Trial trial = reading ? new Trial(exchanges, true, before, count.value()) : new Trial(exchanges, false, 0, 0);
        if (isExtra(trial, expected)) {
            sawExtra = true;
            if (overdue) {
                distrust("An effect showed more than " + plan.effectsLag().toMillis() + " ms late", trial);
            }
        }
        return trial;
    }

    private boolean isExtra(Trial trial, int expected) {
        return unit > 0 ? trial.growth() > expected * unit : expected == 0 && trial.growth() != 0;
    }

    /** Polls at doubling intervals that add up to the lag allowed. */
    private void awaitChangeFrom(long before) {
        Duration step = plan.effectsLag().dividedBy((1 << POLLS) - 1);
        Duration waited = Duration.ZERO;
        read();
        for (int poll = 0; poll < POLLS && reading && count.value() == before; poll++) {
            Client.pause(step);
            waited = waited.plus(step);
            step = step.multipliedBy(2);
            read();
        }
        if (count.value() != before && waited.compareTo(lag) > 0) {
            lag = waited;
        }
    }

    private void requireUnchangedFor(Duration time) {
        if (reading) {
            long before = count.value();
            Client.pause(time);
            read();
            if (count.value() != before) {
                distrust("The count moves by itself: it went from " + before + " to " + count.value()
                        + " while nothing was being sent. Count only what this user does");
            }
        }
    }

    private void read() {
        if (!reading) {
            return;
        }
        Request request = plan.effects().orElseThrow();
        Exchange exchange = client.send("The effects URL", request);
        Response response = exchange.response();
        Optional<EffectCount> found = response.isOk() ? EffectCount.in(response.body()) : Optional.empty();
        count = found.orElse(count);
        if (found.isEmpty()) {
            reading = false;
            boolean lacksCredentials =
                    (response.status() == 401 || response.status() == 403) && !request.sharesOriginWith(plan.request());
            String reason = response.isOk()
                    ? "The effects URL gave neither a whole number nor a JSON array"
                    : "Reading the effects URL got " + response.summary();
            String hint = lacksCredentials ? ". It is on another origin, so it needs headers of its own" : "";
            note(reason + hint, Trial.uncounted(exchange));
        }
    }

    private void distrust(String why, Trial... evidence) {
        trusted = false;
        reading = false;
        note(why, evidence);
    }

    private void note(String why, Trial... evidence) {
        problem = Judgement.inconclusive(why + ".").withEvidence(evidence);
    }
}

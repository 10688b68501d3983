package dev.semel.check.internal.checks;

import static dev.semel.check.Verdict.INCONCLUSIVE;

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
 * The count of effects, and how far it can be believed. It may lag, move by itself, or stop at the end of a page, and
 * some of that shows only later. So every trial is made first, then this is {@linkplain #close closed}, and only then
 * is it asked for a {@linkplain #tally tally}.
 */
final class EffectCounter {
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_VIGIL = Duration.ofSeconds(10);
    private static final int POLLS = 5;

    /** The most readings around one trial. */
    static final int READINGS = POLLS + 2;

    /** How a trial's effects compare with those that were due. */
    enum Tally {
        EXACT,
        SURPLUS,
        /** One was due, and there was none. */
        MISSING,
        UNKNOWN
    }

    private final Plan plan;
    private final Client client;
    private final long opened = System.nanoTime();
    private EffectCount count = new EffectCount(0, false);
    private long unit;
    private Duration lag = Duration.ZERO;
    private int missesInARow;
    /** An effect that was due has not shown, so each trial since may have counted the one before's. */
    private boolean overdue;
    /** A fresh key has left the count as it was, so other requests may too. */
    private boolean stalled;

    private boolean sawSurplus;
    private boolean reading;
    private boolean believed = true;
    private @Nullable Judgement trouble;

    EffectCounter(Plan plan, Client client) {
        this.plan = plan;
        this.client = client;
        this.reading = plan.effects().isPresent();
    }

    /** Takes the first reading. */
    void open() {
        read();
        requireStillFor(PAUSE);
    }

    /** Makes a trial that should have one effect, if any of its requests succeeds. */
    Trial expectingOne(Supplier<List<Exchange>> requests) {
        long before = count.value();
        List<Exchange> exchanges = requests.get();
        boolean due = exchanges.stream().anyMatch(Exchange::succeeded);
        if (due && missesInARow < 2) {
            awaitChangeFrom(before);
        }
        Trial trial = settled(exchanges, before, 1);
        missesInARow = due && unit > 0 && trial.growth() < unit ? missesInARow + 1 : 0;
        overdue |= missesInARow > 0;
        return trial;
    }

    /** Makes a trial that should have no effect. Until one has been seen, nothing says how soon it would show. */
    Trial expectingNone(Supplier<List<Exchange>> requests) {
        long before = count.value();
        List<Exchange> exchanges = requests.get();
        if (unit == 0) {
            awaitChangeFrom(before);
        }
        Trial trial = settled(exchanges, before, 0);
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
            disbelieve(
                    "The count did not grow after a request that succeeded. It may count something else, be one"
                            + " page of a longer list, or lag by more than "
                            + plan.effectsLag().toMillis() + " ms",
                    fresh);
        } else if (fresh.growth() == 0) {
            stalled = true;
            note("The count stopped growing at " + fresh.after() + ", as one page of a longer list would", fresh);
        } else if (fresh.growth() != unit) {
            disbelieve(
                    "One request added " + unit + " to the count and another " + fresh.growth()
                            + ", so it lags or something else moves it",
                    fresh);
        }
    }

    /** Before anything is blamed for a surplus, sends nothing for as long as the run took, to see if the count moves. */
    void close() {
        if (sawSurplus) {
            requireStillFor(Collections.min(List.of(Duration.ofNanos(System.nanoTime() - opened), LONGEST_VIGIL)));
        }
    }

    /** A count that did not grow proves something only if it was still able to, so a later growth must vouch for it. */
    Tally tally(Trial trial, int due) {
        if (!isBelieved(trial)) {
            return Tally.UNKNOWN;
        }
        if (isSurplus(trial, due)) {
            return Tally.SURPLUS;
        }
        if (unit > 0 && count.value() <= trial.after()) {
            return Tally.UNKNOWN;
        }
        if (trial.growth() == due * unit) {
            return Tally.EXACT;
        }
        return trial.growth() == 0 && !stalled ? Tally.MISSING : Tally.UNKNOWN;
    }

    boolean isBelieved(Trial trial) {
        return believed && trial.counted();
    }

    boolean isReading() {
        return reading;
    }

    boolean mayBeAFullPage() {
        return count.mayBeAFullPage();
    }

    /** What was wrong with the count, if anything. */
    Optional<Judgement> trouble() {
        return Optional.ofNullable(trouble);
    }

    /** Ends a sentence that says why the answers alone settle nothing. */
    String advice() {
        return plan.effects().isEmpty()
                ? ". An effects URL would tell."
                : ", and the count of effects does not settle it.";
    }

    /** States a surplus, to follow a colon. */
    String surplus(Trial trial, int due) {
        return "the count of effects went from %s to %s, not %s."
                .formatted(trial.before(), trial.after(), trial.before() + due * unit);
    }

    private Trial settled(List<Exchange> exchanges, long before, int due) {
        if (reading) {
            Client.pause(PAUSE.plus(lag.multipliedBy(2)));
            read();
        }
        Trial trial = reading ? new Trial(exchanges, true, before, count.value()) : Trial.uncounted(exchanges);
        if (isSurplus(trial, due)) {
            sawSurplus = true;
            if (overdue) {
                disbelieve("An effect showed more than " + plan.effectsLag().toMillis() + " ms late", trial);
            }
        }
        return trial;
    }

    private boolean isSurplus(Trial trial, int due) {
        return unit > 0 ? trial.growth() > due * unit : due == 0 && trial.growth() != 0;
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

    private void requireStillFor(Duration time) {
        if (reading) {
            long before = count.value();
            Client.pause(time);
            read();
            if (count.value() != before) {
                disbelieve("The count moves by itself: it went from " + before + " to " + count.value()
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
        Response answer = exchange.answer();
        Optional<EffectCount> found = answer.isOk() ? EffectCount.in(answer.body()) : Optional.empty();
        count = found.orElse(count);
        if (found.isEmpty()) {
            reading = false;
            boolean lacksCredentials =
                    (answer.status() == 401 || answer.status() == 403) && !request.sharesOriginWith(plan.request());
            String problem = answer.isOk()
                    ? "The effects URL gave neither a whole number nor a JSON array"
                    : "Reading the effects URL got " + answer.summary();
            String hint = lacksCredentials ? ". It is on another origin, so it needs headers of its own" : "";
            note(problem + hint, Trial.uncounted(List.of(exchange)));
        }
    }

    private void disbelieve(String why, Trial... evidence) {
        believed = false;
        reading = false;
        trouble = Judgement.of(INCONCLUSIVE, why + ".", evidence);
    }

    private void note(String why, Trial evidence) {
        trouble = Judgement.of(INCONCLUSIVE, why + ".", evidence);
    }
}

package dev.semel.bench;

import dev.semel.bench.Benchmark.Option;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Lets contenders take short turns, round after round, so that all run under the same load. The order is shuffled each
 * round, so that none always inherits the dirty pages of the same other contender.
 */
public final class Contest {

    public static final Option WARM_UP = new Option("warm-up-rounds", 6, 0, 1_000);
    public static final Option ROUNDS = new Option("rounds", 11, 1, 1_000);
    public static final Option TURN_MILLIS = new Option("turn-millis", 1_000, 10, 600_000);

    private final int warmUp;
    private final int rounds;
    private final Duration turn;
    private final Predicate<String> takesPart;

    /** A contest in which every contender takes part. */
    public Contest(int warmUp, int rounds, Duration turn) {
        this(warmUp, rounds, turn, name -> true);
    }

    Contest(int warmUp, int rounds, Duration turn, Predicate<String> takesPart) {
        this.warmUp = warmUp;
        this.rounds = rounds;
        this.turn = turn;
        this.takesPart = takesPart;
    }

    /** For a benchmark that offers this class's three options. */
    public static Contest of(Settings settings) {
        return settings.contest(WARM_UP.in(settings), ROUNDS.in(settings), Duration.ofMillis(TURN_MILLIS.in(settings)));
    }

    /** Returns the results in the contenders' order. One that does not take part has no turns. */
    public List<ContenderResult> run(List<Contender> contenders) throws Exception {
        List<Participant> participants =
                contenders.stream().map(Participant::new).toList();
        List<Participant> order = new ArrayList<>(participants);
        order.removeIf(participant -> !takesPart.test(participant.contender.name()));
        Random random = new Random(0);
        for (int round = 1 - warmUp; round <= rounds && !order.isEmpty(); round++) {
            Collections.shuffle(order, random);
            List<String> rates = new ArrayList<>();
            for (Participant participant : order) {
                double rate = participant.take(turn, round > 0).perSecond();
                rates.add(String.format(Locale.ROOT, "%s %,.0f", participant.contender.name(), rate));
            }
            Collections.sort(rates);
            System.err.println((round > 0 ? "round " + round : "warm-up") + ": " + String.join("; ", rates));
            if (round <= 0) {
                awaitCompiler();
            }
        }
        return participants.stream().map(Participant::result).toList();
    }

    /**
     * Pauses until this process is nearly idle, for at most 2 s. Beside dozens of busy threads, Java's optimizing compiler
     * gets so little time that it would still be at work in the measured rounds.
     */
    private static void awaitCompiler() throws InterruptedException {
        for (int i = 0; i < 40; i++) {
            Duration before = ownCpu();
            Thread.sleep(50);
            if (ownCpu().minus(before).toMillis() < 20) {
                return;
            }
        }
    }

    private static Duration ownCpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }

    /** A line for the report. */
    public String method() {
        return String.format(
                Locale.ROOT,
                "Turns of %,d ms: %d rounds to warm up, then %d measured. Java %d, %d cores.",
                turn.toMillis(),
                warmUp,
                rounds,
                Runtime.version().feature(),
                Runtime.getRuntime().availableProcessors());
    }

    private static final class Participant {
        private final Contender contender;
        private final List<Turn> turns = new ArrayList<>();
        private Duration cpu = Duration.ZERO;
        private long operations;

        Participant(Contender contender) {
            this.contender = contender;
        }

        Turn take(Duration length, boolean measured) throws Exception {
            Duration before = cpuSoFar();
            Turn turn = contender.load().run(length);
            operations += turn.operations();
            if (measured) {
                turns.add(turn);
                cpu = cpu.plus(cpuSoFar().minus(before));
            }
            return turn;
        }

        ContenderResult result() {
            return new ContenderResult(contender.name(), List.copyOf(turns), cpu, operations);
        }

        private static Duration cpuSoFar() {
            ProcessHandle self = ProcessHandle.current();
            return Stream.concat(Stream.of(self), self.descendants())
                    .flatMap(process -> process.info().totalCpuDuration().stream())
                    .reduce(Duration.ZERO, Duration::plus);
        }
    }
}

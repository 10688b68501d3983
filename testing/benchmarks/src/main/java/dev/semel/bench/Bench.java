package dev.semel.bench;

import dev.semel.bench.Benchmark.Option;
import dev.semel.bench.annotation.AnnotationBenchmark;
import dev.semel.bench.durable.DurableBenchmark;
import dev.semel.bench.filter.FilterBenchmark;
import dev.semel.bench.gateway.GatewayBenchmark;
import dev.semel.bench.ids.IdsBenchmark;
import dev.semel.bench.inbox.InboxBenchmark;
import dev.semel.bench.keys.PrimaryKeys;
import dev.semel.bench.large.LargeBenchmark;
import dev.semel.bench.leased.LeasedBenchmark;
import dev.semel.bench.listener.ListenerBenchmark;
import dev.semel.bench.locks.LocksBenchmark;
import dev.semel.bench.outbox.OutboxBenchmark;
import dev.semel.bench.redis.RedisBenchmark;
import dev.semel.bench.scale.ScaleBenchmark;
import dev.semel.bench.transactional.TransactionalBenchmark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Reads the command line of {@code scripts/bench} and runs the benchmark that it names. */
public final class Bench {

    private static final List<Benchmark> BENCHMARKS = List.of(
            new AnnotationBenchmark(),
            new TransactionalBenchmark(),
            new LeasedBenchmark(),
            new DurableBenchmark(),
            new RedisBenchmark(),
            new LocksBenchmark(),
            new InboxBenchmark(),
            new OutboxBenchmark(),
            new ListenerBenchmark(),
            new IdsBenchmark(),
            new GatewayBenchmark(),
            new FilterBenchmark(),
            new LargeBenchmark(),
            new ScaleBenchmark(),
            new PrimaryKeys());
    private static final int WRONG_USAGE = 2;

    record Invocation(Benchmark benchmark, Settings settings) {

        String run() throws Exception {
            return benchmark.run(settings).render(benchmark.name());
        }
    }

    private Bench() {}

    /** With {@code --check} first, only reads the arguments, so that a mistake is found before servers start. */
    public static void main(String[] arguments) {
        List<String> words = List.of(arguments);
        boolean onlyCheck = words.indexOf("--check") == 0;
        Invocation invocation;
        try {
            invocation = parse(words.subList(onlyCheck ? 1 : 0, words.size()));
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n\n" + usage());
            System.exit(WRONG_USAGE);
            return;
        }
        if (!onlyCheck) {
            // A peer's threads may outlive its close, and would keep the JVM running.
            System.exit(print(invocation));
        }
    }

    private static int print(Invocation invocation) {
        try {
            System.out.println(invocation.run());
            return 0;
        } catch (Exception | Error e) {
            LoggerFactory.getLogger(Bench.class).error("The benchmark failed", e);
            return 1;
        }
    }

    /** Runs a command line and returns what it would print. */
    public static String run(String... words) throws Exception {
        return parse(List.of(words)).run();
    }

    static Invocation parse(List<String> words) {
        Benchmark benchmark = BENCHMARKS.stream()
                .filter(candidate -> words.indexOf(candidate.name()) == 0)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Name one of the benchmarks below."));
        Map<Option, Long> numbers = new HashMap<>();
        Pattern contenders = Pattern.compile("");
        Pattern servers = contenders;
        for (int i = 1; i < words.size(); i += 2) {
            String flag = words.get(i);
            String value = i + 1 < words.size() ? words.get(i + 1) : "";
            switch (flag) {
                case "--only" -> contenders = Pattern.compile(value, Pattern.CASE_INSENSITIVE);
                case "--on" -> servers = Pattern.compile(value, Pattern.CASE_INSENSITIVE);
                default -> {
                    Option option = optionOf(benchmark, flag);
                    numbers.put(option, valueOf(option, value));
                }
            }
        }
        return new Invocation(benchmark, new Settings(numbers, contenders, servers));
    }

    private static Option optionOf(Benchmark benchmark, String flag) {
        return benchmark.options().stream()
                .filter(candidate -> flag.equals("--" + candidate.name()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(benchmark.name() + " has no option " + flag + "."));
    }

    private static long valueOf(Option option, String text) {
        if (text.matches("[0-9]{1,18}")) {
            long value = Long.parseLong(text);
            if (value >= option.min() && value <= option.max()) {
                return value;
            }
        }
        throw new IllegalArgumentException(
                "--" + option.name() + " takes a whole number from " + option.min() + " to " + option.max() + ".");
    }

    private static String usage() {
        StringBuilder usage = new StringBuilder("""
                Usage: scripts/bench NAME [--only REGEX] [--on REGEX] [--OPTION NUMBER]...

                --only chooses contenders by name, and --on servers, where a benchmark has several.
                """);
        for (Benchmark benchmark : BENCHMARKS) {
            usage.append("\n  " + benchmark.name() + ": " + benchmark.description() + "\n   ");
            benchmark
                    .options()
                    .forEach(option -> usage.append(" [--" + option.name() + " " + option.defaultValue() + "]"));
        }
        return usage.toString();
    }
}

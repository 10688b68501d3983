package dev.semel.bench.ids;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.bench.Contender;
import dev.semel.bench.Turn;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/** Takes each of a generator's turns in a new JVM under JMH, which first warms up for as long as the turn. */
final class ForkedJmhLoad implements Contender.Load {

    private static final int WARM_UP_ITERATIONS = 3;

    /** A fork is so short that it would otherwise measure the first touch of each page of its heap. */
    private static final String[] JVM_OPTIONS = {
        "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    };

    private final Generator generator;
    private final int threads;
    private @Nullable Duration p99;

    ForkedJmhLoad(Generator generator, int threads) {
        this.generator = generator;
        this.threads = threads;
    }

    /** Timing single calls would slow them, so the p99 comes from a shorter fork of its own. */
    @Override
    public Turn run(Duration length) throws RunnerException {
        if (p99 == null) {
            p99 = Duration.ofNanos((long)
                    fork(Mode.SampleTime, NANOSECONDS, length.dividedBy(2)).getPercentile(99));
        }
        return new Turn((long) fork(Mode.Throughput, SECONDS, length).getMean(), Duration.ofSeconds(1), p99);
    }

    private Statistics fork(Mode mode, TimeUnit unit, Duration length) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include(NextIdLoop.class.getName())
                        .param("generator", generator.name())
                        .threads(threads)
                        .mode(mode)
                        .timeUnit(unit)
                        .forks(1)
                        .jvmArgsAppend(JVM_OPTIONS)
                        .warmupIterations(WARM_UP_ITERATIONS)
                        .warmupTime(TimeValue.nanoseconds(length.toNanos() / WARM_UP_ITERATIONS))
                        .measurementIterations(1)
                        .measurementTime(TimeValue.nanoseconds(length.toNanos()))
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics();
    }
}

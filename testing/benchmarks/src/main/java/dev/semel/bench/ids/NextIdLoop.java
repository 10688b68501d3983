package dev.semel.bench.ids;

import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** What JMH runs: threads that draw IDs from one generator. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter, and then calls open().
public class NextIdLoop {

    @Param
    public Generator generator;

    private Consumer<Blackhole> source;

    @Setup
    public void open() {
        source = generator.open();
    }

    @Benchmark
    public void next(Blackhole sink) {
        source.accept(sink);
    }
}

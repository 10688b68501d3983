package dev.semel.bench.gateway;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Contest;
import dev.semel.bench.Report;
import dev.semel.bench.Workload;
import java.util.List;
import java.util.Map;

public final class GatewayBenchmark implements Benchmark {

    @Override
    public String name() {
        return "gateway";
    }

    @Override
    public String description() {
        return "not written yet";
    }

    @Override
    public List<Option> options() {
        return List.of(Contest.WARM_UP, Contest.ROUNDS, Contest.TURN_MILLIS, Workload.STORED);
    }

    @Override
    public Report run(Map<Option, Long> settings) throws Exception {
        throw new IllegalStateException("This benchmark is not written yet.");
    }
}

package dev.semel.bench;

import java.time.Duration;
import java.util.List;

/**
 * How a contender did in a {@link Contest}.
 *
 * @param turns the measured rounds
 * @param cpu what this process and its children, the servers among them, used during those rounds
 * @param totalOperations including the warm-up, to compare with what the store has afterwards
 */
public record ContenderResult(String name, List<Turn> turns, Duration cpu, long totalOperations) {

    public Samples perSecond() {
        return new Samples(turns.stream().mapToDouble(Turn::perSecond));
    }

    /** The median of the rounds' p99. */
    public double p99Millis() {
        return new Samples(turns.stream().mapToDouble(turn -> turn.p99().toNanos() / 1e6)).median();
    }

    public double cpuMicrosPerOperation() {
        return cpu.toNanos() / 1e3 / turns.stream().mapToLong(Turn::operations).sum();
    }
}

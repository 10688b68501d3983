package dev.semel.bench;

import dev.semel.bench.Benchmark.Option;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What the command line asks of a benchmark.
 *
 * @param numbers the options that it sets
 * @param contenders found in the name of each contender that takes part
 * @param servers found in the name of each server that takes part
 */
public record Settings(Map<Option, Long> numbers, Pattern contenders, Pattern servers) {

    public boolean includesContender(String name) {
        return contenders.matcher(name).find();
    }

    public boolean includesServer(String name) {
        return servers.matcher(name).find();
    }

    /** A contest among the chosen contenders. */
    public Contest contest(long warmUp, long rounds, Duration turn) {
        return new Contest((int) warmUp, (int) rounds, turn, this::includesContender);
    }
}

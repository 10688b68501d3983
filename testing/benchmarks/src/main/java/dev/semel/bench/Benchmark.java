package dev.semel.bench;

import java.util.List;
import java.util.Map;

/**
 * A comparison whose contenders take turns in one run, so that all run under the same load. {@link Bench} lists them.
 */
public interface Benchmark {

    /** A whole number that the command line may set as {@code --name}. */
    record Option(String name, long defaultValue, long min, long max) {

        public long in(Map<Option, Long> settings) {
            return settings.getOrDefault(this, defaultValue);
        }
    }

    String name();

    String description();

    List<Option> options();

    /** Runs with a value for every option. Progress goes to standard error. */
    Report run(Map<Option, Long> settings) throws Exception;
}

package dev.semel.bench;

import java.util.List;

/**
 * A comparison whose contenders take turns in one run, so that all run under the same load. {@link Bench} lists them.
 */
public interface Benchmark {

    /** A whole number that the command line may set as {@code --name}. */
    record Option(String name, long defaultValue, long min, long max) {

        public long in(Settings settings) {
            return settings.numbers().getOrDefault(this, defaultValue);
        }
    }

    String name();

    String description();

    List<Option> options();

    /** Progress goes to standard error. */
    Report run(Settings settings) throws Exception;
}

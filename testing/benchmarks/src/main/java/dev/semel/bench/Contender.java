package dev.semel.bench;

import java.time.Duration;

/** One way to do a benchmark's work. */
public record Contender(String name, Load load) {

    /** Works for about the given time, and leaves nothing running. */
    @FunctionalInterface
    public interface Load {
        Turn run(Duration length) throws Exception;
    }
}

package dev.semel.bench.gateway;

import dev.semel.bench.Turn;
import dev.semel.testing.Child;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Sends payments with wrk, on loopback. Any socket error, time-out or status from 400 up fails the benchmark. */
final class Wrk {
    private static final String SCRIPT = "load.lua";
    private static final Duration FILL_TIMEOUT = Duration.ofHours(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** The kinds of request in {@code load.lua}. */
    enum Traffic {
        /** Each with a new key. */
        FIRST,
        /** Each with one of the stored keys, drawn evenly. */
        REPLAY,
        KEYLESS,
        /** Each of the stored keys, once. */
        FILL
    }

    /** The sizes of the messages, and how many are in flight. */
    enum Shape {
        SMALL("small", 64),
        ALONE("one connection", 1),
        LARGE_REQUEST("1 MiB of JSON", 8),
        LARGE_RESPONSE("1 MiB response", 8);

        final String label;
        final int connections;

        Shape(String label, int connections) {
            this.label = label;
            this.connections = connections;
        }
    }

    private final Path script;
    private final long stored;
    private int series;

    Wrk(Path directory, long stored) throws IOException {
        this.script = directory.resolve(SCRIPT);
        this.stored = stored;
        try (InputStream source = Objects.requireNonNull(Wrk.class.getResourceAsStream(SCRIPT))) {
            Files.copy(source, script);
        }
    }

    /** Stores the records that replays ask for, and checks each response. */
    void fill(int port) {
        List<String> output = run(port, Traffic.FILL, Shape.SMALL, FILL_TIMEOUT, true);
        if (!output.contains("filled")) {
            throw failure(Traffic.FILL, output);
        }
    }

    /** @param checked whether to check each response's status, length and replay header, which slows wrk */
    Turn send(int port, Traffic traffic, Shape shape, Duration length, boolean checked) {
        return turn(traffic, run(port, traffic, shape, length, checked));
    }

    private List<String> run(int port, Traffic traffic, Shape shape, Duration length, boolean checked) {
        ProcessBuilder command = new ProcessBuilder(
                "wrk",
                "--threads=1",
                "--connections=" + shape.connections,
                "--duration=" + length.toSeconds(),
                "--timeout=" + TIMEOUT.toSeconds(),
                "--script=" + script,
                "http://127.0.0.1:" + port,
                traffic.name().toLowerCase(Locale.ROOT),
                Integer.toString(++series),
                Long.toString(stored),
                checked ? "checked" : "counted",
                shape.name().toLowerCase(Locale.ROOT));
        try (Child wrk = Child.start("wrk", command)) {
            // Child's own wait has a limit that a long turn would pass.
            ProcessHandle.of(wrk.pid()).ifPresent(process -> process.onExit().join());
            wrk.awaitExit();
            return wrk.lines();
        }
    }

    private static Turn turn(Traffic traffic, List<String> output) {
        String[] figures = output.stream()
                .filter(line -> line.matches("turn \\d+ \\d+ \\d+ 0"))
                .findFirst()
                .orElseThrow(() -> failure(traffic, output))
                .split(" ", -1);
        return new Turn(Long.parseLong(figures[1]), micros(figures[2]), micros(figures[3]));
    }

    private static Duration micros(String number) {
        return Duration.of(Long.parseLong(number), ChronoUnit.MICROS);
    }

    private static IllegalStateException failure(Traffic traffic, List<String> output) {
        return new IllegalStateException("Not every " + traffic + " request went well:\n" + String.join("\n", output));
    }
}

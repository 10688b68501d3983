package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Child;
import dev.semel.testing.http.Sender;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** {@code semel proxy} in a process of its own, on any free loopback port. */
public final class Proxy implements AutoCloseable {
    private static final String READY = "Listening on ";

    private final Child process;
    private URI url;

    /** Returns before it is ready, so that several can start at once. */
    public Proxy(Jar jar, URI upstream, String... flags) {
        List<String> arguments =
                new ArrayList<>(List.of("proxy", "--listen", "127.0.0.1:0", "--upstream", "" + upstream));
        arguments.addAll(List.of(flags));
        process = Child.start("semel proxy", jar.command(arguments));
    }

    public Child process() {
        return process;
    }

    public synchronized URI url() {
        if (url == null) {
            url = URI.create(process.awaitLine(READY).split("[ ,]", -1)[2]);
        }
        return url;
    }

    public Sender payment(String key) {
        return Sender.of("POST", url().resolve("/payments")).key(key).json("{\"amount\":50}");
    }

    /** Sends SIGTERM, and expects a clean end. */
    public void stop() {
        process.terminate();
        assertThat(process.awaitExit())
                .as("the exit code after %s", process.lines())
                .isZero();
        assertThat(process.lines())
                .allMatch(line -> line.matches(READY + ".*|\\S+Z (INFO |WARN |ERROR) .*"), "one line a log entry");
    }

    @Override
    public void close() {
        process.close();
    }
}

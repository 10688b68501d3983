package dev.semel.bench;

import dev.semel.bench.Benchmark.Option;
import dev.semel.testing.Endpoint;
import dev.semel.testing.SlowLink;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** The way from the contenders to a server: plain loopback, or a relay that adds latency to each round trip. */
public final class Network implements AutoCloseable {

    public static final Option LATENCY = new Option("latency-micros", 0, 0, 100_000);

    private final Endpoint server;
    private final @Nullable SlowLink relay;

    public Network(Endpoint server, Settings settings) {
        Duration latency = Duration.of(LATENCY.in(settings), ChronoUnit.MICROS);
        this.server = server;
        this.relay = latency.isZero() ? null : SlowLink.withLatency(server.port(), latency);
    }

    /** Where contenders connect. */
    public Endpoint endpoint() {
        return relay == null ? server : server.via(relay.port());
    }

    @Override
    public void close() {
        if (relay != null) {
            relay.close();
        }
    }
}

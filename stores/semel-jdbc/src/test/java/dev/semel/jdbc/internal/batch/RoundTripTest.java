package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.claims;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.store.LeaseStore;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RoundTripTest {
    /** Enough for PostgreSQL's driver to move to named statements on the way. */
    private static final int CALLS = 12;

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, '', true, 2, 1",
        "POSTGRESQL, '', false, 2, 1",
        "PGBOUNCER, '', true, 1, 1",
        "MARIADB, '', true, 1, 1",
        "MARIADB, '', false, 1, 1",
        "MYSQL, &allowMultiQueries=true, true, 2, 1",
        "MYSQL, &allowMultiQueries=true, false, 2, 1",
        "MYSQL, '', true, 2, 2"
    })
    void aFirstCallTakesTwoTripsAndAReplayOne(
            Server server, String options, boolean autoCommit, int firstReplayTrips, int replayTrips) {
        try (Sandbox sandbox = Sandbox.on(server).with(options)) {
            Relay relay = sandbox.relay();
            JdbcStore store = sandbox.own(Sandbox.builder(
                            sandbox.pool(1, config -> config.setAutoCommit(autoCommit)),
                            WorkerConnection.HoldPolicy.OWNED)
                    .timeout(Sandbox.LONG_TIMEOUT)
                    .build());
            Semel semel = sandbox.own(Semel.builder(store)
                    .lease(Duration.ofMinutes(10))
                    .storeTimeout(Sandbox.LONG_TIMEOUT)
                    .sweepInterval(Duration.ofDays(1))
                    .build());
            Operation<String> pay = semel.operation("pay", Codec.string()).build();
            pay.run(Call.of("warm-up"), attempt -> "paid");

            relay.resetRoundTrips();
            for (int i = 0; i < CALLS; i++) {
                pay.run(Call.of("key" + i), attempt -> "paid");
            }
            assertThat(relay.roundTrips()).as("first calls").isEqualTo(2 * CALLS);

            relay.resetRoundTrips();
            for (int i = 0; i < CALLS; i++) {
                assertThat(pay.run(Call.of("key" + i), attempt -> "paid again")).isEqualTo("paid");
            }
            assertThat(relay.roundTrips()).as("replays").isEqualTo(firstReplayTrips + replayTrips * (CALLS - 1L));
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, 2", "MYSQL, 3"})
    void leasesTakeFewTripsAndShareThem(Backend backend, int tripsToAcquireAndRelease) {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            LeaseStore leases = sandbox.store().leases();
            List<String> names =
                    IntStream.range(0, 30).mapToObj(i -> "lease-" + i).toList();
            getAll(names.stream().map(name -> leases.raise(name, 1, 0)).toList());
            assertThat(get(leases.acquire("holds the connection", 1, LONG))).isPresent();
            relay.resetRoundTrips();

            assertThat(get(leases.acquire("lease-0", 1, LONG))).isPresent();
            get(leases.release("lease-0", 1));
            assertThat(relay.roundTrips()).isEqualTo(tripsToAcquireAndRelease);

            relay.delay(Duration.ofMillis(50));
            relay.resetRoundTrips();
            assertThat(getAll(names.stream()
                            .map(name -> leases.acquire(name, 2, LONG))
                            .toList()))
                    .allMatch(Optional::isPresent);
            assertThat(relay.roundTrips()).isLessThan(15);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void callersThatArriveDuringATripShareTheNext(Backend backend) {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            JdbcStore store = sandbox.store();
            Writes.claimed(store, "holds the connection");
            relay.delay(Duration.ofMillis(100));
            relay.resetRoundTrips();

            getAll(claims("key", 100).stream().map(store::claim).toList());

            assertThat(relay.roundTrips()).isLessThan(20);
        }
    }
}

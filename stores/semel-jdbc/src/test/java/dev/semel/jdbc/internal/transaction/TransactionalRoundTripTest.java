package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.keys;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.sql.Connection;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransactionalRoundTripTest {
    /** Enough for PostgreSQL's driver to move to named statements on the way. */
    private static final int CALLS = 8;

    /** The counts are: own, its replay, own with rejections declared, optimistic, a batch, joined, its replay. */
    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, '', true, READ_COMMITTED, 2 2 2 1 2 2 3",
        "POSTGRESQL, '', false, READ_COMMITTED, 2 2 2 1 2 2 3",
        "POSTGRESQL, '', true, REPEATABLE_READ, 2 3 2 1 2 2 3",
        "PGBOUNCER, '', true, READ_COMMITTED, 2 2 2 1 2 2 3",
        "MYSQL, &useLocalSessionState=true, false, REPEATABLE_READ, 3 3 3 2 6 6 4",
        "MYSQL, &useLocalSessionState=true, true, REPEATABLE_READ, 4 5 4 3 8 6 4",
        "MARIADB, '', false, REPEATABLE_READ, 3 3 3 2 4 4 2",
        "MARIADB, '', true, REPEATABLE_READ, 5 5 5 4 6 4 2"
    })
    void eachFormTakesItsDocumentedTrips(
            Server server, String options, boolean autoCommit, String isolation, String expected) throws Exception {
        // Without this, the pool would test a connection that a stalled machine had left idle.
        System.setProperty("com.zaxxer.hikari.aliveBypassWindowMs", "600000");
        try (Ledger ledger = new Ledger(Sandbox.on(server).with(options), pool -> {
            pool.setAutoCommit(autoCommit);
            pool.setTransactionIsolation("TRANSACTION_" + isolation);
        })) {
            Relay relay = ledger.sandbox.relay();
            Node node = ledger.node(1);
            TransactionalOperation<String> post = node.post();
            TransactionalOperation<String> rejecting =
                    node.define().rejects(Declined.class, Declined::new).build();
            TransactionalOperation<String> optimistic =
                    node.define().optimistic(true).build();
            Connection caller = ledger.sandbox.connect();
            caller.setAutoCommit(false);
            IntConsumer own = i -> post.run(Call.of("own" + i), connection -> "done");
            IntConsumer joined = i -> post.run(caller, Call.of("joined" + i), connection -> "done");
            post.run(Call.of("warm-up"), connection -> "done");

            List<IntConsumer> forms = List.of(
                    own,
                    own,
                    i -> rejecting.run(Call.of("rejecting" + i), connection -> "done"),
                    i -> optimistic.run(Call.of("optimistic" + i), connection -> "done"),
                    i -> post.runBatch(keys("batch" + i, 0, 10), Call::of, (connection, fresh) -> fresh),
                    joined,
                    joined);

            assertThat(String.join(
                            " ",
                            forms.stream().map(form -> tripsOf(form, relay)).toList()))
                    .isEqualTo(expected);
        } finally {
            System.clearProperty("com.zaxxer.hikari.aliveBypassWindowMs");
        }
    }

    private static String tripsOf(IntConsumer form, Relay relay) {
        relay.resetRoundTrips();
        for (int i = 0; i < CALLS; i++) {
            form.accept(i);
        }
        long trips = relay.roundTrips();
        return trips % CALLS == 0 ? String.valueOf(trips / CALLS) : trips + "/" + CALLS;
    }
}

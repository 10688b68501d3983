package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Writes.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.PrivateServer;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransactionalCrashTest {
    enum Moment {
        CLAIMED,
        INSERTED,
        COMMITTED
    }

    /** Makes one call, whose key is the moment at which it stops to be killed. */
    static final class Victim {
        public static void main(String[] arguments) throws Exception {
            Moment last = Moment.valueOf(arguments[0]);
            JdbcStore store = Sandbox.at(System.getenv("DATABASE")).store();
            Semel.builder(store)
                    .build()
                    .transactional("post", Codec.string())
                    .build()
                    .run(Call.of(last.name()), connection -> {
                        reach(Moment.CLAIMED, last);
                        String receipt = write(connection, last.name());
                        reach(Moment.INSERTED, last);
                        return receipt;
                    });
            reach(Moment.COMMITTED, last);
        }

        private static void reach(Moment moment, Moment last) throws IOException {
            if (moment == last) {
                System.out.println("reached " + moment);
                System.exit(System.in.read());
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE", "POSTGRESQL", "MYSQL", "MARIADB"})
    void aProcessKilledAtAnyMomentLeavesOneRowAfterARetryElsewhere(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(2);
            // The server takes a moment to notice that the victim is gone.
            TransactionalOperation<String> post =
                    node.define().waitFor(Sandbox.LONG_TIMEOUT).build();
            for (Moment moment : Moment.values()) {
                String key = moment.name();
                try (Child victim = ChildJvm.of(Victim.class)
                        .environment("DATABASE", ledger.sandbox.url())
                        .start(key)) {
                    victim.awaitLine("reached " + moment);
                    victim.kill();
                }

                Outcome<String> retry = post.tryRun(Call.of(key), connection -> write(connection, key));

                assertThat(retry).isEqualTo(moment == Moment.COMMITTED ? replayed(key) : ran(key));
                assertThat(ledger.entries(key)).containsExactly(key);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void aServerKilledDuringTheWorkKeepsWhatWasCommittedAndNothingElse(Backend backend) throws Exception {
        try (PrivateServer server = PrivateServer.start(backend.server());
                Ledger ledger = new Ledger(Sandbox.at(server.endpoint().jdbcUrl()))) {
            Node node = ledger.node(ledger.pool(1), Duration.ofSeconds(1));
            eventually().until(() -> node.post("before") instanceof Outcome.Completed);

            Outcome<String> interrupted = eventually()
                    .until(
                            () -> node.post().tryRun(Call.of("during"), connection -> {
                                String receipt = write(connection, "during");
                                server.kill();
                                return receipt;
                            }),
                            outcome -> !(outcome instanceof Outcome.Refused));
            assertThat(interrupted).isInstanceOf(Outcome.Failed.class);
            assertThat(node.post("during")).isInstanceOf(Outcome.Refused.class);
            server.restart();

            eventually().until(() -> node.post("during") instanceof Outcome.Completed);
            eventually().until(() -> node.post("before"), replayed("before")::equals);
            assertThat(ledger.sandbox.number("SELECT count(*) FROM ledger")).isEqualTo(2);
        }
    }
}

package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Writes.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.CommitFailedException;
import dev.semel.CommitUnknownException;
import dev.semel.Outcome;
import dev.semel.StoreUnavailableException;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.testkit.Relay;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(
        value = Backend.class,
        names = {"POSTGRESQL", "MYSQL", "MARIADB"})
class TransactionalOutageTest {
    private static final Duration BRIEF = Duration.ofMillis(700);

    /** Far beyond the store's time-out, and short of the 30 s for which the pool would block. */
    private static final Duration BOUND = Duration.ofSeconds(20);

    private static Ledger ledger;
    private static Node direct;
    private static Relay relay;

    @Parameter
    Backend backend;

    private String key;

    @BeforeParameterizedClassInvocation
    static void open(Backend backend) throws Exception {
        ledger = null;
        ledger = new Ledger(backend.create());
        direct = ledger.node(2);
        relay = ledger.sandbox.relay();
    }

    @AfterParameterizedClassInvocation
    static void close() {
        if (ledger != null) {
            ledger.close();
        }
    }

    @BeforeEach
    void chooseKey() {
        key = ledger.newKey();
    }

    @AfterEach
    void restore() {
        relay.restore();
    }

    @ParameterizedTest(name = "optimistic {0}")
    @ValueSource(booleans = {false, true})
    void aLostReplyToTheCommitIsUnknownAndARetryReplays(boolean optimistic) throws Exception {
        assertThat(postWith(Relay.Fault.dropReply(), optimistic)).isEqualTo(replayed(key));
    }

    @ParameterizedTest(name = "optimistic {0}")
    @ValueSource(booleans = {false, true})
    void aLostCommitIsUnknownAndARetryRuns(boolean optimistic) throws Exception {
        assertThat(postWith(Relay.Fault.dropRequest(), optimistic)).isEqualTo(ran(key));
    }

    private Outcome<String> postWith(Relay.Fault fault, boolean optimistic) throws Exception {
        Node node = ledger.node(1);

        Outcome<String> first = node.define().optimistic(optimistic).build().tryRun(Call.of(key), connection -> {
            relay.onNextRequest(backend == Backend.MYSQL ? "autocommit=1" : "COMMIT", fault);
            return write(connection, key);
        });

        assertThat(first).isInstanceOfSatisfying(Outcome.Failed.class, failed -> {
            assertThat(failed.inDoubt()).isTrue();
            assertThat(failed.cause()).isInstanceOf(CommitUnknownException.class);
        });
        Outcome<String> retry = eventually().until(() -> node.post(key), outcome -> !Ledger.isInProgress(outcome));
        assertThat(ledger.entries(key)).containsExactly(key);
        return retry;
    }

    @Test
    void aJoinedCallThatLosesItsConnectionHasPlainlyFailed() throws Exception {
        Connection caller = ledger.sandbox.connect();
        caller.setAutoCommit(false);

        assertThatThrownBy(() -> direct.post().run(caller, Call.of(key), connection -> {
                    String receipt = write(connection, key);
                    relay.cut();
                    return receipt;
                }))
                .isInstanceOf(CommitFailedException.class);

        eventually().until(() -> direct.post(key), ran(key)::equals);
        assertThat(ledger.entries(key)).containsExactly(key);
    }

    @Test
    void aServerThatRefusesConnectionsMeansRefusalsInTimeAndThenRecovery() throws Exception {
        refusesDuring(relay::refuse);
    }

    @Test
    void aSilentNetworkMeansRefusalsInTimeAndThenRecovery() throws Exception {
        refusesDuring(relay::blackHole);
    }

    private void refusesDuring(Runnable outage) throws Exception {
        Node node = ledger.node(ledger.pool(2), BRIEF);
        eventually().until(() -> node.post("before " + key) instanceof Outcome.Completed);

        outage.run();
        long start = System.nanoTime();
        // The first call has a connection from the pool, and the second has to wait for one.
        assertThatThrownBy(() -> node.post().run(Call.of(key), connection -> write(connection, key)))
                .isInstanceOf(StoreUnavailableException.class);
        assertThatThrownBy(() -> node.postAll(List.of(key, key + "/2"))).isInstanceOf(StoreUnavailableException.class);

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(BOUND);
        relay.cut();
        relay.restore();
        assertThat(ledger.entries(key)).isEmpty();
        eventually().until(() -> node.post(key) instanceof Outcome.Completed);
        assertThat(ledger.entries(key)).containsExactly(key);
    }

    @Test
    void theTimeOutDoesNotApplyToTheWorksOwnStatements() {
        Node node = ledger.node(ledger.pool(1), BRIEF);

        eventually()
                .until(() -> node.post().tryRun(Call.of(key), connection -> {
                            Sql.execute(
                                    connection,
                                    backend == Backend.POSTGRESQL ? "SELECT pg_sleep(0.9)" : "DO SLEEP(0.9)");
                            return "slept";
                        })
                        instanceof Outcome.Completed);
    }
}

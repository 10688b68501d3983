package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.keys;
import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.result;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Ledger.writeAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.CommitFailedException;
import dev.semel.CommitUnknownException;
import dev.semel.Outcome;
import dev.semel.Step;
import dev.semel.TransactionalWork;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The database fails a transaction, at its commit or while the work carries on unawares. */
class SpoiledTransactionTest {
    private static final String KEY = "key";
    private static final Call CALL = Call.of(KEY);
    private static final String CARRIED_ON = "the work carried on after an error";

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "SQLITE"})
    void aDeferredConstraintFailsTheCommitAndStoresNothing(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create().with(backend == Backend.SQLITE ? "&foreign_keys=on" : ""))) {
            ledger.sandbox.execute(
                    "CREATE TABLE parts (id INTEGER PRIMARY KEY, whole INTEGER REFERENCES parts DEFERRABLE INITIALLY DEFERRED)");
            Node node = ledger.node(1);

            assertThatThrownBy(() -> node.post().run(CALL, connection -> {
                        Sql.execute(connection, "INSERT INTO parts VALUES (1, 2)");
                        return write(connection, KEY);
                    }))
                    .isInstanceOf(CommitFailedException.class)
                    .hasMessageContaining("constraint");

            assertThat(node.post(KEY)).isEqualTo(ran(KEY));
            assertThat(ledger.entries("")).containsExactly(KEY);
        }
    }

    @Test
    void postgresWorkThatSwallowsAnErrorFailsAndSparesTheCaller() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            Node node = ledger.node(1);
            TransactionalWork<String, SQLException> swallows = connection -> {
                String receipt = write(connection, KEY);
                assertThatThrownBy(() -> Sql.execute(connection, "SELECT 1 / 0"))
                        .isInstanceOf(SQLException.class);
                return receipt;
            };
            Connection caller = transaction(ledger);
            write(caller, "before");

            assertThatThrownBy(() -> node.post().run(CALL, swallows))
                    .isInstanceOf(CommitFailedException.class)
                    .hasMessageContaining(CARRIED_ON);
            assertThatThrownBy(() -> node.post().run(caller, CALL, swallows)).isInstanceOf(CommitFailedException.class);
            caller.commit();

            assertThat(ledger.entries("")).containsExactly("before");
            assertThat(node.post(KEY)).isEqualTo(ran(KEY));
        }
    }

    @ParameterizedTest
    @CsvSource({"COMMIT, 1", "COMMIT, 2", "ROLLBACK, 1", "ROLLBACK, 2", "SELECT 1 / 0, 1", "SELECT 1 / 0, 2"})
    void postgresKeepsNothingOfABatchWithoutResultsWhoseWorkEndsTheTransaction(String ending, int size)
            throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            Node node = ledger.node(1);
            List<String> keys = keys(KEY, 0, size);

            assertThatThrownBy(() -> node.note(keys, (connection, fresh) -> {
                        write(connection, "before");
                        Sql.quietly(() -> Sql.execute(connection, ending));
                        Sql.quietly(() -> write(connection, "after"));
                        return List.of();
                    }))
                    .isInstanceOfAny(CommitFailedException.class, CommitUnknownException.class);

            node.note(keys, Ledger::noteAll);
            assertThat(ledger.entries("")).containsExactlyInAnyOrderElementsOf(keys);
        }
    }

    @Test
    void aCallInAPostgresTransactionThatHasFailedLeavesTheEnclosingCallToCleanUp() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            Node node = ledger.node(1);
            Connection caller = transaction(ledger);
            write(caller, "before");

            assertThatThrownBy(() -> node.post().run(caller, CALL, connection -> {
                        assertThatThrownBy(() -> Sql.execute(connection, "SELECT 1 / 0"))
                                .isInstanceOf(SQLException.class);
                        assertThat(node.post(connection, "inner")).isInstanceOf(Outcome.Refused.class);
                        return "done";
                    }))
                    .isInstanceOf(CommitFailedException.class);
            caller.commit();

            assertThat(ledger.entries("")).containsExactly("before");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void workThatCarriesOnAfterADeadlockKeepsNothing(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(2);
            TransactionalWork<String, Exception> swallows = connection -> {
                write(connection, "lost");
                loseDeadlock(ledger, connection);
                return write(connection, "orphan");
            };
            Step.Database<String> step = Step.database("step", Codec.string());
            var stepped =
                    node.semel().stepped("stepped", Codec.string()).steps(step).build();
            Connection caller = transaction(ledger);

            assertThatThrownBy(() -> node.post().run(CALL, swallows)).hasMessageContaining(CARRIED_ON);
            assertThatThrownBy(() -> node.define().optimistic(true).build().run(CALL, swallows))
                    .hasMessageContaining(CARRIED_ON);
            assertThatThrownBy(() -> node.define().optimistic(true).build().run(CALL, connection -> {
                        write(connection, "lost");
                        return loseDeadlock(ledger, connection).getMessage();
                    }))
                    .isInstanceOf(CommitFailedException.class);
            assertThatThrownBy(() -> node.post()
                            .runBatch(
                                    List.of(KEY, "other"),
                                    Call::of,
                                    (connection, fresh) -> List.of(swallows.run(connection), "")))
                    .hasMessageContaining(CARRIED_ON);
            assertThatThrownBy(() -> node.note(List.of(KEY, "other"), (connection, fresh) -> {
                        swallows.run(connection);
                        return List.of();
                    }))
                    .hasMessageContaining(CARRIED_ON);
            assertThatThrownBy(() -> node.note(List.of(KEY), (connection, fresh) -> {
                        swallows.run(connection);
                        Sql.execute(connection, "COMMIT");
                        return List.of();
                    }))
                    .hasMessageContaining(CARRIED_ON);
            assertThatThrownBy(() -> stepped.run(CALL, steps -> steps.run(step, swallows)))
                    .hasMessageContaining(CARRIED_ON);
            assertThatThrownBy(() -> node.post().run(caller, CALL, swallows)).isInstanceOf(CommitFailedException.class);
            assertThatThrownBy(caller::commit).isInstanceOf(SQLException.class);

            assertThat(ledger.entries("")).isEmpty();
            assertThat(node.post(KEY)).isEqualTo(ran(KEY));
        }
    }

    /** The deadlock has taken the claim away, so nothing would stop a retry from adding a second effect. */
    @ParameterizedTest
    @CsvSource({"MYSQL, false", "MYSQL, true", "MARIADB, false"})
    void workCannotCommitByItselfAfterADeadlock(Backend backend, boolean optimistic) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            var post = ledger.node(1).define().optimistic(optimistic).build();

            assertThatThrownBy(() -> post.run(CALL, connection -> {
                        Sql.execute(connection, "SET @unwatched = 1");
                        loseDeadlock(ledger, connection);
                        Sql.quietly(() -> write(connection, KEY));
                        Sql.quietly(() -> Sql.execute(connection, "COMMIT"));
                        return "done";
                    }))
                    .isInstanceOf(CommitFailedException.class);

            assertThat(ledger.entries("")).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aDeadlockThatTheWorkLetsOutReachesTheCallerWhoCanRetry(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(1);
            Connection caller = transaction(ledger);

            assertThatThrownBy(() -> node.post().run(caller, CALL, connection -> {
                        SQLException deadlock = loseDeadlock(ledger, connection);
                        write(connection, "orphan");
                        throw new IllegalStateException(deadlock);
                    }))
                    .hasMessageContaining("Deadlock");

            assertThat(node.post(caller, KEY)).isEqualTo(ran(KEY));
            caller.commit();
            assertThat(ledger.entries("")).containsExactly(KEY);
        }
    }

    /** InnoDB rolls back the transaction that has written less, whichever of the two closes the cycle. */
    private static SQLException loseDeadlock(Ledger ledger, Connection victim) throws Exception {
        ledger.sandbox.execute(
                "CREATE TABLE IF NOT EXISTS pair (id INTEGER PRIMARY KEY)", "INSERT IGNORE INTO pair VALUES (1), (2)");
        String lock = "SELECT id FROM pair WHERE id = %d FOR UPDATE";
        try (Connection winner = transaction(ledger)) {
            writeAll(winner, keys("weight", 0, 200));
            Sql.execute(victim, lock.formatted(1));
            Sql.execute(winner, lock.formatted(2));
            Future<Boolean> waiting = ledger.inBackground(() -> {
                Sql.execute(winner, lock.formatted(1));
                winner.rollback();
                return true;
            });
            SQLException deadlock =
                    catchThrowableOfType(SQLException.class, () -> Sql.execute(victim, lock.formatted(2)));
            result(waiting);
            assertThat(deadlock.getErrorCode()).isEqualTo(1213);
            return deadlock;
        }
    }

    private static Connection transaction(Ledger ledger) throws SQLException {
        Connection connection = ledger.sandbox.connect();
        connection.setAutoCommit(false);
        return connection;
    }
}

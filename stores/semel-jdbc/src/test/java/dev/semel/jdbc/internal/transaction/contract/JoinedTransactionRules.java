package dev.semel.jdbc.internal.transaction.contract;

import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.State;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.sql.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

abstract class JoinedTransactionRules extends LedgerRules {
    JoinedTransactionRules(TransactionalContract contract) {
        super(contract);
    }

    @Test
    void theRecordShowsOnlyOnceTheCallerCommits() throws Exception {
        Connection caller = transaction();
        assertThat(node.post(caller, key)).isEqualTo(ran(key));
        assertThat(state()).isEqualTo(State.ABSENT);

        caller.commit();

        assertThat(otherNode.post(key)).isEqualTo(replayed(key));
        assertThat(otherNode.post(caller, key)).isEqualTo(replayed(key));
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void oneKeyTwiceReplaysAndARollbackLeavesNothing() throws Exception {
        Connection caller = transaction();
        assertThat(node.post(caller, key)).isEqualTo(ran(key));
        assertThat(node.post(caller, key)).isEqualTo(replayed(key));

        caller.rollback();

        assertThat(entries()).isEmpty();
        assertThat(otherNode.post(key)).isEqualTo(ran(key));
    }

    @Test
    void workThatThrowsIsUndoneAloneWhenTheCallerCatchesAndCommits() throws Exception {
        Connection caller = transaction();
        write(caller, key + "/before");
        assertThatThrownBy(() -> node.post().run(caller, call, connection -> {
                    write(connection, key);
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);
        assertThatThrownBy(() -> node.post().run(caller, call, connection -> {
                    write(connection, key);
                    Sql.execute(connection, "INSERT INTO ledger VALUES (NULL)");
                    return "unreached";
                }))
                .isInstanceOf(SQLException.class);
        write(caller, key + "/after");

        caller.commit();

        assertThat(entries()).containsExactlyInAnyOrder(key + "/before", key + "/after");
        assertThat(state()).isEqualTo(State.ABSENT);
        assertThat(otherNode.post(key)).isEqualTo(ran(key));
    }

    @Test
    void aFailedCallDoesNotHoldUpOtherKeysWhileItsCallerGoesOn() throws Exception {
        assumeThat(dialect).as("SQLite has one writer").isNotEqualTo(Dialect.SQLITE);
        Connection caller = transaction();
        write(caller, key + "/before");
        Outcome<String> failed = node.post().tryRun(caller, call, connection -> {
            throw new IOException();
        });
        assertThat(failed).isInstanceOf(Outcome.Failed.class);

        assertThat(otherNode.post(key + "/next")).isEqualTo(ran(key + "/next"));
    }

    @Test
    void aRejectionIsStoredWithTheCallersWritesAndWithoutTheWorks() throws Exception {
        TransactionalOperation<String> post =
                node.define().rejects(Declined.class, Declined::new).build();
        Connection caller = transaction();
        write(caller, key + "/before");
        assertThatThrownBy(() -> post.run(caller, call, connection -> {
                    post.run(connection, Call.of(key + "/inner"), nested -> write(nested, key + "/inner"));
                    write(connection, key);
                    throw new Declined("no funds");
                }))
                .isInstanceOf(Declined.class);

        caller.commit();

        assertThatThrownBy(() -> post.run(call, connection -> write(connection, key)))
                .hasMessage("no funds");
        assertThat(entries()).containsExactly(key + "/before");
        assertThat(node.post(key + "/inner")).isEqualTo(ran(key + "/inner"));
    }

    @Test
    void theLoserOfAKeyCanStillWriteAndCommit() throws Exception {
        Connection winner = transaction();
        Connection loser = transaction();
        assertThat(node.post(winner, key)).isEqualTo(ran(key));

        assertThat(rival.post(loser, key)).matches(Ledger::isInProgress);
        assertThat(rival.post(key)).matches(Ledger::isInProgress);
        winner.commit();
        write(loser, key + "/other");
        loser.commit();

        assertThat(entries()).containsExactlyInAnyOrder(key, key + "/other");
    }

    @Test
    void aSnapshotOlderThanTheWinnersCommitNeverRunsTheWorkAgain() throws Exception {
        Connection caller = transaction();
        boolean seesPastSnapshot = dialect == Dialect.MYSQL
                || dialect == Dialect.MARIADB
                || caller.getTransactionIsolation() == Connection.TRANSACTION_READ_COMMITTED;
        Sql.execute(caller, "SELECT count(*) FROM semel_version");
        assertThat(otherNode.post(key)).isEqualTo(ran(key));

        Outcome<String> late = node.post(caller, key);

        if (seesPastSnapshot) {
            assertThat(late).isEqualTo(replayed(key));
        } else {
            assertThat(late).matches(outcome -> Ledger.isInProgress(outcome) || outcome.equals(replayed(key)));
        }
        if (dialect != Dialect.SQLITE) {
            write(caller, key + "/other");
        }
        caller.commit();
        assertThat(node.post(caller, key)).isEqualTo(replayed(key));
        assertThat(entries()).containsOnlyOnce(key).hasSize(dialect == Dialect.SQLITE ? 1 : 2);
    }

    @Test
    void anExpiredRecordIsAbsent() throws Exception {
        node.define().retention(Duration.ofMillis(1)).build().run(call.payload("old"), connection -> "old");
        await().pollInterval(Duration.ofMillis(5)).atMost(Sandbox.LONG_TIMEOUT).until(() -> state() == State.ABSENT);
        Connection caller = transaction();

        assertThat(node.post(caller, key)).isEqualTo(ran(key));
        caller.commit();

        assertThat(node.post(key)).isEqualTo(replayed(key));
    }

    @Test
    void aKeyNestedInItsOwnWorkIsInProgressThroughAnyStore() throws Exception {
        Connection caller = transaction();
        node.post().run(caller, call, connection -> {
            assertThat(node.post(caller, key)).matches(Ledger::isInProgress);
            assertThat(otherNode.post(caller, key)).matches(Ledger::isInProgress);
            return write(connection, key);
        });
        caller.commit();

        assertThat(entries()).containsExactly(key);
    }

    @Test
    void workThatCommitsBehindSemelsBackIsNeitherReplayedNorRunAgain() throws Exception {
        Connection caller = transaction();
        Outcome<String> outcome = node.post().tryRun(caller, call, connection -> {
            write(connection, key);
            caller.commit();
            write(connection, key + "/orphan");
            throw new IOException();
        });

        assertThat(outcome).isInstanceOf(Outcome.Failed.class);
        tryToCommit(caller);
        assertThat(otherNode.post(key)).isInstanceOf(Outcome.Refused.class);
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void workThatRollsBackBehindSemelsBackIsNoSuccessAndLeavesNothing() throws Exception {
        Connection caller = transaction();
        Outcome<String> outcome = node.post().tryRun(caller, call, connection -> {
            caller.rollback();
            return write(connection, key);
        });

        assertThat(outcome).isInstanceOf(Outcome.Failed.class);
        tryToCommit(caller);
        assertThat(entries()).isEmpty();
        assertThat(state()).isEqualTo(State.ABSENT);
    }

    @Test
    void aConnectionInAutoCommitModeIsRefused() throws Exception {
        Connection caller = transaction();
        caller.setAutoCommit(true);

        assertThatThrownBy(() -> node.post(caller, key))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("auto-commit");
    }

    private void tryToCommit(Connection caller) throws SQLException {
        if (dialect == Dialect.SQLITE || dialect == Dialect.H2) {
            caller.commit();
        } else {
            assertThatThrownBy(caller::commit).isInstanceOf(SQLException.class);
        }
    }
}

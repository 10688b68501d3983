package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.internal.sql.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Work that commits by itself is never run again, and is never said to have been undone. */
class StrayCommitTest {
    private interface Action {
        void on(Connection connection) throws Exception;
    }

    /** @param commits false if Semel refuses it */
    private record Way(String name, boolean commits, Action action) {}

    private static final List<Way> ENDINGS = List.of(
            new Way("returns", false, connection -> {}),
            new Way("fails", false, connection -> {
                throw new IOException();
            }),
            new Way("rejects", false, connection -> {
                throw new Declined("too late");
            }));

    private static List<Way> ways(Backend backend) throws ClassNotFoundException {
        boolean postgres = backend == Backend.POSTGRESQL;
        Class<? extends Connection> drivers = Class.forName(
                        switch (backend) {
                            case POSTGRESQL -> "org.postgresql.jdbc.PgConnection";
                            case MYSQL -> "com.mysql.cj.jdbc.JdbcConnection";
                            default -> "org.mariadb.jdbc.Connection";
                        })
                .asSubclass(Connection.class);
        return List.of(
                new Way("commit()", false, Connection::commit),
                new Way("auto-commit", false, connection -> connection.setAutoCommit(true)),
                new Way("SQL", true, connection -> Sql.execute(connection, "/* now */ commit")),
                new Way("prepared", true, connection -> Sql.update(connection, "COMMIT")),
                new Way("batched", true, StrayCommitTest::commitInBatch),
                new Way(
                        "unwrapped",
                        true,
                        connection -> connection.unwrap(drivers).commit()),
                postgres
                        ? new Way("second statement", true, connection -> Sql.execute(connection, "SELECT 1; END"))
                        : new Way(
                                "schema", true, connection -> Sql.execute(connection, "DROP TABLE IF EXISTS absent")));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void aRetryNeverAddsASecondEffect(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(2);
            for (boolean optimistic : List.of(false, true)) {
                TransactionalOperation<String> post = node.define()
                        .optimistic(optimistic)
                        .rejects(Declined.class, Declined::new)
                        .build();
                for (Way way : ways(backend)) {
                    for (Way ending : ENDINGS) {
                        check(ledger, post, way, ending, "%s, %s, %s.".formatted(optimistic, way.name, ending.name));
                    }
                }
            }
        }
    }

    private static void check(Ledger ledger, TransactionalOperation<String> post, Way way, Way ending, String key)
            throws SQLException {
        Outcome<String> first = post.tryRun(Call.of(key), connection -> {
            String receipt = write(connection, key);
            way.action.on(connection);
            ending.action.on(connection);
            return receipt;
        });
        assertThat(first).as(key).isNotInstanceOf(Outcome.Rejected.class);
        assertThat(ledger.entries(key)).as(key).hasSize(way.commits ? 1 : 0);

        post.tryRun(Call.of(key), connection -> write(connection, key));

        assertThat(ledger.entries(key)).as(key).hasSize(1);
    }

    /** A rollback would take the claim away, and the commit would then leave no record. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void workCannotRollBackInSqlAndThenCommit(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(1);
            for (boolean optimistic : List.of(false, true)) {
                String key = "optimistic " + optimistic;
                TransactionalOperation<String> post =
                        node.define().optimistic(optimistic).build();
                post.tryRun(Call.of(key), connection -> {
                    Sql.quietly(() -> Sql.execute(connection, "ROLLBACK"));
                    write(connection, key);
                    Sql.execute(connection, "COMMIT");
                    return "stray";
                });

                post.run(Call.of(key), connection -> {
                    Sql.execute(connection, "SAVEPOINT mine");
                    Sql.execute(connection, "ROLLBACK TO SAVEPOINT mine");
                    return write(connection, key);
                });

                assertThat(ledger.entries(key)).hasSize(1);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aBatchWithoutResultsThatCommitsHalfwayIsNeitherDoneNorRunAgain(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(2);
            for (Way way : ways(backend).stream().filter(Way::commits).toList()) {
                for (int size : List.of(1, 3)) {
                    String prefix = way.name + size + ".";
                    List<String> keys = Ledger.keys(prefix, 0, size);
                    assertThatThrownBy(() -> node.note(keys, (connection, fresh) -> {
                                write(connection, fresh.get(0));
                                way.action.on(connection);
                                throw new IOException();
                            }))
                            .isInstanceOf(IOException.class);

                    assertThat(node.note(keys, Ledger::noteAll)).as(prefix).allMatch(Outcome.Refused.class::isInstance);
                    assertThat(ledger.entries(prefix)).hasSize(1);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void noObjectLeadsToAConnectionThatCommitsUnseen(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            ledger.node(2).define().optimistic(true).build().run(Call.of("key"), connection -> {
                try (Statement statement = connection.createStatement()) {
                    assertThat(List.of(
                                    statement.getConnection(),
                                    statement
                                            .executeQuery("SELECT 1")
                                            .getStatement()
                                            .getConnection(),
                                    connection.getMetaData().getConnection()))
                            .containsOnly(connection);
                }
                return "seen";
            });
        }
    }

    private static void commitInBatch(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.addBatch("COMMIT");
            statement.executeBatch();
        }
    }
}

package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.keys;
import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Ledger.writeAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.CommitFailedException;
import dev.semel.KeyReusedException;
import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.TransactionalOperation;
import dev.semel.TransactionalWork;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the engine decides about transactional calls, whatever the database. */
class TransactionalOperationTest {
    private Ledger ledger;
    private Node node;

    @BeforeEach
    void open() throws SQLException {
        ledger = new Ledger(Backend.H2.create());
        node = ledger.node(2);
    }

    @AfterEach
    void close() {
        ledger.close();
    }

    @Test
    void aJoinedRunIsNotAnnouncedBecauseItMayYetRollBack() throws SQLException {
        List<Outcome<?>> heard = new ArrayList<>();
        Listener listener = new Listener() {
            @Override
            public void called(String operation, Outcome<?> outcome) {
                heard.add(outcome);
            }
        };
        Semel semel = ledger.sandbox.own(
                Semel.builder(node.store()).listener(listener).build());
        TransactionalOperation<String> post =
                semel.transactional("post", Codec.string()).build();
        Connection caller = ledger.sandbox.connect();
        caller.setAutoCommit(false);

        post.run(Call.of("own"), connection -> write(connection, "own"));
        post.run(caller, Call.of("own"), connection -> write(connection, "own"));
        post.run(caller, Call.of("joined"), connection -> write(connection, "joined"));

        assertThat(heard).containsExactly(ran("own"), replayed("own"));
    }

    @Test
    void aConnectionOrStatementKeptPastItsCallIsUseless() throws SQLException {
        Connection caller = ledger.sandbox.connect();
        caller.setAutoCommit(false);
        List<Connection> connections = new ArrayList<>();
        List<Statement> statements = new ArrayList<>();
        TransactionalWork<String, SQLException> hoards = connection -> {
            connections.add(connection);
            statements.add(connection.createStatement());
            return "done";
        };

        node.post().run(Call.of("own"), hoards);
        node.post().run(caller, Call.of("joined"), hoards);

        assertThat(statements).allSatisfy(kept -> assertThat(kept.isClosed()).isTrue());
        assertThat(connections).allSatisfy(kept -> {
            assertThatThrownBy(() -> write(kept, "late")).hasMessageContaining("call has ended");
            assertThat(node.post(kept, "late")).isInstanceOf(Outcome.Refused.class);
        });
    }

    @Test
    void aBatchHasUpToAThousandItems() throws SQLException {
        assertThat(node.postAll(List.of())).isEmpty();
        assertThatThrownBy(() -> node.postAll(keys("key", 0, 1_001)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("size of a batch");
    }

    @Test
    void aBatchWhoseResultsAreTooLargeTogetherRollsBack() throws SQLException {
        TransactionalOperation<byte[]> large =
                node.semel().transactional("large", Codec.bytes()).build();

        assertThatThrownBy(() -> large.runBatch(keys("key", 0, 9), Call::of, (connection, fresh) -> {
                    writeAll(connection, fresh);
                    return Collections.nCopies(fresh.size(), new byte[8 << 20]);
                }))
                .isInstanceOf(CommitFailedException.class)
                .hasMessageContaining("64 MiB");
        assertThat(ledger.entries("")).isEmpty();
    }

    @Test
    void aKeyReusedWithinABatchIsRefusedAloneAndWorkWithoutResultsMayReturnNone() {
        TransactionalOperation<Void> handle =
                node.semel().transactional("handle", Codec.none()).build();

        List<Outcome<Void>> outcomes = handle.runBatch(
                List.of("tea", "rice", "tea"), cart -> Call.of("key").payload(cart), (connection, fresh) -> List.of());

        assertThat(outcomes)
                .startsWith(new Outcome.Completed<>(null, false))
                .endsWith(new Outcome.Completed<>(null, true));
        assertThat(outcomes.get(1))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.exception()).isInstanceOf(KeyReusedException.class));
    }
}

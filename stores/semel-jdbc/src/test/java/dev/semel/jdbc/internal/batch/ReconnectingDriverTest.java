package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.CommitUnknownException;
import dev.semel.Outcome;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.store.StoreException.Kind;
import dev.semel.testkit.Relay;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In its failover modes, MariaDB's driver answers a lost link with a new session on the same open connection. */
class ReconnectingDriverTest {
    private Ledger ledger;
    private Relay relay;
    private Node node;

    @BeforeEach
    void open() throws SQLException {
        ledger = new Ledger(Backend.MARIADB.create());
        relay = ledger.sandbox.withDriver("mariadb:sequential", "").relay();
        node = ledger.node(2);
    }

    @AfterEach
    void close() {
        if (ledger != null) {
            ledger.close();
        }
    }

    @Test
    void aLostReplyToTheCommitIsUnknown() {
        assertThatThrownBy(() -> node.post().run(Call.of("key"), connection -> {
                    relay.onNextRequest("COMMIT", Relay.Fault.dropReply());
                    return write(connection, "key");
                }))
                .isInstanceOf(CommitUnknownException.class);

        eventually().until(() -> node.post("key"), replayed("key")::equals);
    }

    @Test
    void aLostReplyToALeasedClaimIsUnknown() {
        claimed(node.store(), "holds the connection");

        relay.onNextRequest("INSERT", Relay.Fault.dropReply());

        assertThat(failureOf(node.store().claim(claim("lost"))).kind()).isEqualTo(Kind.UNKNOWN);
    }

    @Test
    void aCallerWhoseTransactionWasLostInAClaimCannotCommitTheRest() throws SQLException {
        for (String statement : new String[] {"INSERT IGNORE", "SAVEPOINT"}) {
            Connection caller = ledger.sandbox.connect();
            caller.setAutoCommit(false);
            write(caller, "before");
            relay.onNextRequest(statement, Relay.Fault.dropReply());

            assertThat(node.post(caller, statement)).isInstanceOf(Outcome.Refused.class);

            assertThatThrownBy(() -> write(caller, "after")).isInstanceOf(SQLException.class);
        }
        assertThat(ledger.entries("")).isEmpty();
    }
}

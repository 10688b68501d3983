package dev.semel.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.CommitFailedException;
import dev.semel.CommitUnknownException;
import dev.semel.InProgressException;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.Steps;
import dev.semel.jdbc.JdbcStore;
import dev.semel.testkit.FaultyStore;
import dev.semel.testkit.FaultyStore.Request;
import dev.semel.testkit.Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass
@CsvSource({
    "POSTGRESQL, READ_COMMITTED",
    "POSTGRESQL, REPEATABLE_READ",
    "MYSQL, REPEATABLE_READ",
    "MARIADB, REPEATABLE_READ",
    "SQLITE, SERIALIZABLE",
    "H2, READ_COMMITTED"
})
class DatabaseStepTest {
    private static final Duration SHORT_LEASE = Duration.ofMillis(150);

    @Parameter(0)
    String kind;

    @Parameter(1)
    String isolation;

    private final Call call = Call.of("order");
    private final Step.Database<String> reserve = Step.database("reserve", Codec.string());
    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private Tables tables;
    private FaultyStore link;

    static final class SoldOut extends RuntimeException {
        SoldOut(String message) {
            super(message);
        }
    }

    @BeforeEach
    void createTables(@TempDir Path directory) throws SQLException {
        tables = new Tables(kind, directory);
        open.push(tables);
    }

    @AfterEach
    void close() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    @Test
    void aStepThatFailsIsRejectedOrHasNoRoomForItsResultLeavesNoWrites() throws SQLException {
        SteppedOperation<String> checkout =
                checkout(tables.url).maxResultBytes(10).build();

        assertThatThrownBy(() -> checkout.run(
                        call,
                        steps -> steps.run(reserve, connection -> {
                            throw new IOException(insert(connection, "failed"));
                        })))
                .isInstanceOf(IOException.class);
        assertThatThrownBy(() -> checkout.run(call, steps -> reserve(steps, "over ten bytes")))
                .isInstanceOf(CommitFailedException.class);
        assertThatThrownBy(() -> checkout.run(
                        call,
                        steps -> steps.run(reserve, connection -> {
                            throw new SoldOut(insert(connection, "sold out"));
                        })))
                .isInstanceOf(SoldOut.class);

        assertThatThrownBy(() -> checkout.run(call, steps -> reserve(steps, "again")))
                .hasMessage("sold out");
        assertThat(tables.notes("reserved", "order")).isEmpty();
    }

    @Test
    void aStepThatOutlastsSeveralLeasesCommitsOnce() throws SQLException {
        SteppedOperation<String> checkout =
                checkout(tables.url).lease(SHORT_LEASE).build();

        checkout.tryRun(call, steps -> {
            steps.run(reserve, connection -> {
                String note = insert(connection, "slow");
                await().pollDelay(SHORT_LEASE.multipliedBy(3)).until(() -> true);
                return note;
            });
            int renewals = link.count(Request.UPDATE);
            await().atMost(Duration.ofMinutes(1)).until(() -> link.count(Request.UPDATE) > renewals);
            throw new IOException();
        });

        assertThat(checkout.run(call, steps -> reserve(steps, "again"))).isEqualTo("slow");
        assertThat(tables.notes("reserved", "order")).containsExactly("slow");
    }

    @Test
    void aSupersededAttemptsStepIsRolledBack() throws SQLException {
        SteppedOperation<String> other = checkout(tables.url).build();
        SteppedOperation<String> slow = checkout(tables.url).lease(SHORT_LEASE).build();

        Outcome<String> outcome = slow.tryRun(call, steps -> {
            link.failAll(Request.UPDATE, FaultyStore.Fault.REFUSE);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> other.tryRun(call, again -> reserve(again, "successor")) instanceof Outcome.Completed);
            try {
                return reserve(steps, "superseded");
            } finally {
                link.restore();
            }
        });

        assertThat(((Outcome.Failed<String>) outcome).cause()).isInstanceOf(InProgressException.class);
        assertThat(tables.notes("reserved", "order")).containsExactly("successor");
    }

    @Test
    void aCommitWhoseReplyIsLostEndsTheAttemptAndTheRetryFindsTheStepFinished() throws Exception {
        assumeTrue(tables.database != null, "An embedded database has no replies to lose");
        Relay relay = Relay.to(tables.database.host(), tables.database.port());
        open.push(relay);
        String plain = kind.equals("POSTGRESQL") ? "&sslmode=disable&prepareThreshold=0" : "";
        SteppedOperation<String> checkout =
                checkout(tables.database.via(relay.port()).jdbcUrl() + plain).build();

        assertThatThrownBy(() -> checkout.run(
                        call,
                        steps -> steps.run(reserve, connection -> {
                            relay.onNextRequest("COMMIT", Relay.Fault.dropReply());
                            return insert(connection, "committed");
                        })))
                .isInstanceOf(CommitUnknownException.class);

        await().atMost(Duration.ofMinutes(1)).until(() -> checkout.status(call).state() == State.INTERRUPTED);
        assertThat(checkout.run(call, steps -> reserve(steps, "again"))).isEqualTo("committed");
        assertThat(tables.notes("reserved", "order")).containsExactly("committed");
    }

    /** An operation on a new node, with a pool of two. */
    private SteppedOperation.Builder<String> checkout(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(2);
        pool.setTransactionIsolation("TRANSACTION_" + isolation);
        open.push(pool);
        link = FaultyStore.around(
                JdbcStore.builder(pool).timeout(Duration.ofSeconds(30)).build());
        open.push(link);
        Semel semel = Semel.builder(link).storeTimeout(Duration.ofSeconds(30)).build();
        open.push(semel);
        return semel.stepped("checkout", Codec.string()).steps(reserve).rejects(SoldOut.class, SoldOut::new);
    }

    private String reserve(Steps steps, String note) throws SQLException {
        return steps.run(reserve, connection -> insert(connection, note));
    }

    private static String insert(Connection connection, String note) throws SQLException {
        Tables.insert(connection, "reserved", "order", note);
        return note;
    }
}

package dev.semel.jdbc.internal.durability;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Call;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Payments;
import dev.semel.jdbc.Refusals;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.StoreException.Kind;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class EmbeddedDurabilityTest {
    @TempDir
    Path directory;

    enum Mishap {
        DELETED,
        REPLACED,
        LOG_DELETED
    }

    @ParameterizedTest
    @EnumSource
    void aSqliteFileThatIsNoLongerThereTakesNoMoreCalls(Mishap mishap) throws IOException {
        Path file = directory.resolve("semel.db");
        try (Sandbox sandbox = Sandbox.at("jdbc:sqlite:" + file)) {
            JdbcStore store = sandbox.own(
                    JdbcStore.sqliteBuilder(file).timeout(Sandbox.LONG_TIMEOUT).build());
            Payments node = new Payments(sandbox, store);
            node.pay("before");

            switch (mishap) {
                case DELETED -> Files.delete(file);
                case REPLACED ->
                    Files.move(Files.copy(file, directory.resolve("copy")), file, StandardCopyOption.REPLACE_EXISTING);
                case LOG_DELETED -> Files.delete(directory.resolve("semel.db-wal"));
            }

            assertThatThrownBy(() -> node.pay("after"))
                    .isInstanceOf(StoreUnavailableException.class)
                    .hasMessageContaining("deleted or replaced");
            assertThatThrownBy(() -> node.book("after")).isInstanceOf(StoreUnavailableException.class);
            assertThat(failureOf(store.read(Writes.id("any")))).hasMessageContaining("semel.db");
            assertThat(failureOf(store.counters().add("orders", 1)).kind()).isEqualTo(Kind.NOT_APPLIED);
            assertThat(node.charges).containsOnlyKeys("before");
            assertThat(Files.exists(file)).isEqualTo(mishap != Mishap.DELETED);
        }
    }

    @ParameterizedTest
    @CsvSource({"jdbc:sqlite:, semel", "jdbc:h2:, semel.mv.db"})
    void aFileBehindTheApplicationsPoolIsWatchedToo(String scheme, String name) throws IOException {
        try (Sandbox sandbox = Sandbox.at(scheme + directory.resolve("semel"))) {
            Payments node = new Payments(sandbox, sandbox.store());
            node.pay("before");

            Files.delete(directory.resolve(name));

            assertThatThrownBy(() -> node.pay("after")).hasMessageContaining("deleted or replaced");
            assertThatThrownBy(() -> node.book("after")).hasMessageContaining("deleted or replaced");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"OFF", "MEMORY"})
    void aSqliteFileWithoutAJournalOnDiskIsRefusedUnlessLossIsAllowed(String mode) {
        try (Sandbox sandbox = Sandbox.at("jdbc:sqlite:" + directory.resolve("semel.db") + "?journal_mode=" + mode)) {
            Refusals.assertLossy(sandbox, "journal_mode");
        }
    }

    @Test
    void sqliteSyncsSemelsOwnTransactionAndJoinsNoneThatItWouldNotSync() throws SQLException {
        try (Sandbox sandbox = Sandbox.sqlite().with("&synchronous=OFF")) {
            HikariDataSource pool = sandbox.pool(2);
            Payments node = new Payments(sandbox, sandbox.store(pool));

            assertThat(node.transactional.run(Call.of("own"), EmbeddedDurabilityTest::synchronous))
                    .isEqualTo("2");

            try (Connection connection = pool.getConnection()) {
                assertThat(synchronous(connection)).isEqualTo("0");
                connection.setAutoCommit(false);
                assertThatThrownBy(() -> node.transactional.run(connection, Call.of("joined"), same -> "booked"))
                        .hasMessageContainingAll("synchronous", "allow-loss");
            }
        }
    }

    private static String synchronous(Connection connection) throws SQLException {
        return Sql.one(connection, "PRAGMA synchronous", row -> row.getString(1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:sqlite::memory:",
                "jdbc:sqlite:file:shared?mode=memory&cache=shared",
                "jdbc:h2:mem:declared"
            })
    void aDatabaseInMemoryNeedsNoDeclaration(String url) {
        try (Sandbox sandbox = Sandbox.at(url)) {
            Payments node = new Payments(sandbox, sandbox.store(sandbox.pool(1)));

            assertThat(node.pay("key")).isEqualTo(node.pay("key"));
            assertThat(node.bookInTheEnd("key")).isEqualTo("booked key");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"leased", "joined"})
    void anH2FileKeepsWhatWasAcknowledgedBeforeItsProcessWasKilled(String last) {
        String url = "jdbc:h2:" + directory.resolve("semel");
        try (Child child = ChildJvm.of(H2Node.class).start(url, last)) {
            child.awaitLine("acknowledged");
            child.kill();
        }

        try (Sandbox sandbox = Sandbox.at(url)) {
            Payments node = new Payments(sandbox, sandbox.store());
            State state = last.equals("leased")
                    ? node.leased.status(Call.of("key")).state()
                    : node.transactional.status(Call.of("key")).state();
            assertThat(state).isEqualTo(State.COMPLETED);
        }
    }

    @Test
    void h2JoinsNoTransactionWhoseCommitItWouldDelay() throws SQLException {
        try (Sandbox sandbox = Sandbox.at("jdbc:h2:" + directory.resolve("semel") + ";WRITE_DELAY=60000")) {
            Payments node = new Payments(sandbox, sandbox.store());
            Connection connection = sandbox.connect();
            connection.setAutoCommit(false);

            assertThatThrownBy(() -> node.transactional.run(connection, Call.of("key"), same -> "booked"))
                    .hasMessageContainingAll("WRITE_DELAY", "allow-loss");
        }
    }

    static final class H2Node {
        public static void main(String[] arguments) throws Exception {
            Sandbox sandbox = Sandbox.at(arguments[0]);
            HikariDataSource pool = sandbox.pool(3);
            Payments node = new Payments(sandbox, sandbox.store(pool));
            if (arguments[1].equals("leased")) {
                node.pay("key");
            } else {
                Connection connection = pool.getConnection();
                connection.setAutoCommit(false);
                node.transactional.run(connection, Call.of("key"), same -> "booked");
                connection.commit();
            }
            System.out.println("acknowledged");
            Thread.sleep(LONG.toMillis());
        }
    }

    @Test
    void anH2UserWhoMayNotSyncTheFileIsRefusedUnlessLossIsAllowed() throws SQLException {
        try (Sandbox sandbox = Sandbox.at("jdbc:h2:" + directory.resolve("semel"))) {
            sandbox.store().close();
            sandbox.execute("CREATE USER clerk PASSWORD 'clerk'", "GRANT ALL ON SCHEMA PUBLIC TO clerk");

            Refusals.assertLossy(sandbox.with(";USER=clerk;PASSWORD=clerk"), "admin");
        }
    }
}

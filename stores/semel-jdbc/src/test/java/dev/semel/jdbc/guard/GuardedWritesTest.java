package dev.semel.jdbc.guard;

import static dev.semel.jdbc.guard.Insertion.ALREADY_THERE;
import static dev.semel.jdbc.guard.Insertion.INSERTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass
@CsvSource({
    "SQLITE, ''",
    "H2, ;LOCK_TIMEOUT=60000",
    "POSTGRESQL, ''",
    "MYSQL, &useAffectedRows=false",
    "MYSQL, &useAffectedRows=true&useServerPrepStmts=true",
    "MARIADB, &useAffectedRows=false&sessionVariables=innodb_snapshot_isolation=ON",
    "MARIADB, &useAffectedRows=true&useServerPrepStmts=true"
})
class GuardedWritesTest {
    private enum Stage {
        NEW,
        UNPAID,
        PAID,
        CANCELLED
    }

    private static final int RACERS = 8;
    private static final StateChange<Stage> PAY = StateChange.of("state", Stage.UNPAID, Stage.PAID);
    private static final Columns FIRST = Columns.of("id", 1);

    private static Ledger ledger;
    private static HikariDataSource pool;

    @Parameter(0)
    Backend backend;

    @Parameter(1)
    String options;

    private final GuardedTable orders = GuardedTable.of("orders", "id");
    private Connection caller;
    private Connection other;

    @BeforeParameterizedClassInvocation
    static void open(Backend backend, String options) throws SQLException {
        ledger = null;
        ledger = new Ledger(backend.create().with(options));
        pool = ledger.pool(RACERS + 2);
        ledger.sandbox.execute("""
                CREATE TABLE orders (id INTEGER PRIMARY KEY, number VARCHAR(8) UNIQUE, state VARCHAR(10),
                    note VARCHAR(40), version BIGINT DEFAULT 0 NOT NULL)
                """);
    }

    @AfterParameterizedClassInvocation
    static void close() {
        if (ledger != null) {
            ledger.close();
        }
    }

    @BeforeEach
    void begin() throws SQLException {
        other = pool.getConnection();
        Sql.execute(other, "DELETE FROM orders");
        caller = pool.getConnection();
        caller.setAutoCommit(false);
    }

    @AfterEach
    void end() throws SQLException {
        caller.close();
        other.close();
    }

    @Test
    void aSecondInsertChangesNothingAndTheTransactionGoesOn() throws SQLException {
        assertThat(orders.insertOnce(caller, order(1).and("note", "first"))).isEqualTo(INSERTED);
        assertThat(orders.insertOnce(caller, order(1).and("note", "first"))).isEqualTo(ALREADY_THERE);
        assertThat(orders.insertOnce(caller, order(1).and("note", "second"))).isEqualTo(ALREADY_THERE);
        assertThat(orders.insertOnce(caller, order(2).and("note", null))).isEqualTo(INSERTED);
        caller.commit();

        assertThat(column("note")).containsExactly("first", null);
    }

    @Test
    void aRollbackTakesAGuardedWriteBack() throws SQLException {
        orders.insertOnce(caller, order(1));
        caller.rollback();

        assertThat(orders.insertOnce(other, order(1))).isEqualTo(INSERTED);
    }

    @Test
    void anotherUniqueKeyIsAnErrorAndItsRowIsUntouched() throws SQLException {
        orders.insertOnce(caller, order(1).and("note", "mine"));
        Columns intruder = Columns.of("id", 2).and("number", "N1").and("note", "theirs");

        assertThatThrownBy(() -> orders.insertOnce(caller, intruder)).hasMessageMatching("(?is).*(unique|duplicate).*");
        assertThatThrownBy(() -> orders.upsert(caller, intruder)).hasMessageMatching("(?is).*(unique|duplicate).*");
        caller.commit();

        assertThat(column("note")).containsExactly("mine");
    }

    @Test
    void aValueThatIsTooLongIsAnErrorNotCutShort() throws SQLException {
        assumeThat(backend).as("SQLite has no lengths").isNotEqualTo(Backend.SQLITE);
        Columns row = FIRST.and("number", "123456789");

        assertThatThrownBy(() -> orders.insertOnce(other, row)).hasMessageContaining("too long");
        assertThatThrownBy(() -> orders.upsert(other, row)).hasMessageContaining("too long");
        assertThat(column("number")).isEmpty();
    }

    @Test
    void aKeyThatIsNotUniqueIsRefused() throws SQLException {
        GuardedTable byState = GuardedTable.of("orders", "state");

        assertThatThrownBy(() -> byState.insertOnce(other, order(1))).hasMessageMatching("(?is).*unique.*");
        assertThat(column("id")).isEmpty();

        orders.insertOnce(other, order(1));
        orders.insertOnce(other, order(2));
        assertThatThrownBy(() -> byState.updateIfVersion(caller, "version", 0, Columns.of("state", Stage.UNPAID)))
                .hasMessageContaining("2 rows");
        caller.rollback();
        assertThatThrownBy(() -> byState.updateIfVersion(other, "version", 0, Columns.of("state", Stage.UNPAID)))
                .hasMessageContaining("2 rows");
        assertThat(column("version")).containsExactly("0", "0");
    }

    @Test
    void anUpsertInsertsAndThenSetsOnlyTheColumnsGiven() throws SQLException {
        orders.upsert(caller, order(1).and("note", "first"));
        orders.upsert(caller, FIRST.and("note", "second"));
        orders.upsert(caller, FIRST.and("note", "second"));
        orders.upsert(caller, FIRST);
        GuardedTable.of("orders", "number").upsert(caller, order(1).and("version", 5));
        caller.commit();

        assertThat(column("note")).containsExactly("second");
        assertThat(column("version")).containsExactly("5");
    }

    @Test
    void aTransitionSaysWhichOfFourThingsItFound() throws SQLException {
        orders.insertOnce(caller, order(1));
        StateChange<Stage> cancel =
                StateChange.of("state", Stage.NEW, Stage.CANCELLED).orFrom(Stage.UNPAID);

        assertThat(orders.transition(caller, PAY, FIRST.and("note", "card"))).isEqualTo(Transition.APPLIED);
        assertThat(orders.transition(caller, PAY, FIRST.and("note", "cash"))).isEqualTo(Transition.ALREADY_THERE);
        assertThat(orders.transition(caller, cancel, FIRST)).isEqualTo(Transition.IN_ANOTHER_STATE);
        assertThat(orders.transition(caller, cancel, Columns.of("id", 2))).isEqualTo(Transition.NO_SUCH_ROW);
        orders.insertOnce(caller, order(2));
        assertThat(orders.transition(caller, cancel, Columns.of("id", 2))).isEqualTo(Transition.APPLIED);
        orders.insertOnce(caller, Columns.of("id", 3));
        assertThat(orders.transition(caller, PAY, Columns.of("id", 3))).isEqualTo(Transition.IN_ANOTHER_STATE);
        caller.commit();

        assertThat(column("state")).containsExactly("PAID", "CANCELLED", null);
        assertThat(column("note")).containsExactly("card", null, null);
    }

    @Test
    void anUpdateAppliesOnlyToTheVersionThatWasRead() throws SQLException {
        orders.insertOnce(other, order(1).and("note", "same"));

        assertThat(orders.updateIfVersion(other, "version", 0, FIRST.and("note", "same")))
                .isEqualTo(Update.APPLIED);
        assertThat(orders.updateIfVersion(other, "version", 0, FIRST.and("note", "late")))
                .isEqualTo(Update.STALE);
        assertThat(orders.updateIfVersion(other, "version", 7, FIRST)).isEqualTo(Update.STALE);
        assertThat(orders.updateIfVersion(other, "version", 0, Columns.of("id", 2)))
                .isEqualTo(Update.NO_SUCH_ROW);
        assertThat(column("note")).containsExactly("same");
        assertThat(column("version")).containsExactly("1");
    }

    @Test
    void valuesStayTextAndReservedWordsAreNames() throws SQLException {
        String quoted = backend == Backend.H2 ? "\"ORDER\"" : backend == Backend.POSTGRESQL ? "\"order\"" : "`order`";
        Sql.execute(
                other,
                "CREATE TABLE lines_of (shop VARCHAR(40), %1$s INTEGER, PRIMARY KEY (shop, %1$s))".formatted(quoted));
        GuardedTable lines = GuardedTable.of("lines_of", "Order", "SHOP");
        String text = "o'brien\\'; -- ?\"`";

        assertThat(lines.insertOnce(other, Columns.of("shop", text).and("order", 1)))
                .isEqualTo(INSERTED);
        assertThat(lines.insertOnce(other, Columns.of("shop", text).and("order", 2)))
                .isEqualTo(INSERTED);
        assertThat(lines.insertOnce(other, Columns.of("order", 2).and("shop", text)))
                .isEqualTo(ALREADY_THERE);
        assertThat(Sql.query(other, "SELECT shop FROM lines_of", row -> row.getString(1)))
                .containsExactly(text, text);
    }

    @Test
    void aMisspeltKeyColumnIsAnErrorNotAMissingRow() {
        assertThatThrownBy(() -> GuardedTable.of("orders", "idd").transition(other, PAY, Columns.of("idd", 1)))
                .isInstanceOf(SQLException.class);
    }

    @Test
    void aRowNewerThanTheSnapshotIsAlreadyThereAndTheTransactionGoesOn() throws SQLException {
        assumeThat(backend).as("SQLite cannot write from an old snapshot").isNotEqualTo(Backend.SQLITE);
        Sql.execute(other, "CREATE TABLE seen (id INTEGER PRIMARY KEY)");
        GuardedTable seen = GuardedTable.of("seen", "id");
        takeSnapshot("seen");
        seen.insertOnce(other, FIRST);

        assertThat(seen.insertOnce(caller, FIRST)).isEqualTo(ALREADY_THERE);
        assertThat(seen.insertOnce(caller, Columns.of("id", 2))).isEqualTo(INSERTED);
        caller.commit();

        assertThat(ledger.sandbox.number("SELECT count(*) FROM seen")).isEqualTo(2);
    }

    @Test
    void anOldSnapshotGivesThePresentAnswerOrASerializationFailure() throws SQLException {
        orders.insertOnce(other, order(1));
        orders.updateIfVersion(other, "version", 0, FIRST);
        takeSnapshot("orders");
        orders.transition(other, PAY, FIRST);
        orders.updateIfVersion(other, "version", 1, FIRST);
        StateChange<Stage> refund = StateChange.of("state", Stage.PAID, Stage.CANCELLED);

        if (backend == Backend.MYSQL || backend == Backend.MARIADB) {
            assertThat(orders.transition(caller, PAY, FIRST)).isEqualTo(Transition.ALREADY_THERE);
            assertThat(orders.updateIfVersion(caller, "version", 1, FIRST)).isEqualTo(Update.STALE);
            assertThat(orders.transition(caller, refund, FIRST)).isEqualTo(Transition.APPLIED);
        } else {
            assertThatThrownBy(() -> orders.transition(caller, refund, FIRST))
                    .hasMessageMatching("(?s).*(could not serialize|Deadlock|BUSY_SNAPSHOT).*");
        }
    }

    @Test
    void ofRacingInsertsOneIsKeptThoughTheFirstRollBack() throws Exception {
        for (int id = 0; id < 10; id++) {
            Columns row = order(id);
            AtomicInteger winners = new AtomicInteger();
            List<Insertion> results = race(connection -> {
                Insertion result = orders.insertOnce(connection, row);
                if (result == INSERTED && winners.incrementAndGet() <= 2) {
                    connection.rollback();
                }
                return result;
            });

            assertThat(results).filteredOn(INSERTED::equals).hasSize(3);
        }
        assertThat(column("id")).hasSize(10);
    }

    @Test
    void racingUpsertsLeaveOneRow() throws Exception {
        for (int id = 0; id < 10; id++) {
            Columns row = order(id);
            race(connection -> {
                orders.upsert(connection, row);
                return true;
            });
        }
        assertThat(column("id")).hasSize(10);
    }

    @Test
    void ofRacingTransitionsOneIsApplied() throws Exception {
        orders.insertOnce(other, order(1));

        assertThat(race(connection -> orders.transition(connection, PAY, FIRST)))
                .containsOnlyOnce(Transition.APPLIED)
                .containsOnly(Transition.APPLIED, Transition.ALREADY_THERE);
    }

    @Test
    void ofRacingUpdatesOneIsAppliedForEachVersion() throws Exception {
        orders.insertOnce(other, order(1));
        for (int round = 0; round < 5; round++) {
            long version = round;
            assertThat(race(connection -> orders.updateIfVersion(connection, "version", version, FIRST)))
                    .containsOnlyOnce(Update.APPLIED)
                    .containsOnly(Update.APPLIED, Update.STALE);
        }
        assertThat(column("version")).containsExactly("5");
    }

    private static <T> List<T> race(Sql.Work<T> work) throws Exception {
        return ledger.race(RACERS, racer -> {
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                T result = work.run(connection);
                connection.commit();
                return result;
            }
        });
    }

    private void takeSnapshot(String table) throws SQLException {
        if (backend != Backend.SQLITE) {
            caller.setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
        }
        Sql.query(caller, "SELECT * FROM " + table, row -> true);
    }

    private static Columns order(int id) {
        return Columns.of("id", id).and("number", "N" + id).and("state", Stage.UNPAID);
    }

    private List<String> column(String name) throws SQLException {
        return Sql.query(other, "SELECT " + name + " FROM orders ORDER BY id", row -> row.getString(1));
    }
}

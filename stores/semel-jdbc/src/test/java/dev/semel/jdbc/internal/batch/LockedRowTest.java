package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.failureOf;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.dialect.mysql.MysqlDialect;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.LeaseStore;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** An application's transaction stays open on a record while the store works. SQLite has no row locks. */
@ParameterizedClass
@EnumSource(value = Backend.class, mode = EnumSource.Mode.EXCLUDE, names = "SQLITE")
class LockedRowTest {
    private static Sandbox sandbox;
    private static JdbcStore store;

    @Parameter
    Backend backend;

    private Connection transaction;

    @BeforeParameterizedClassInvocation
    static void createDatabase(Backend backend) {
        sandbox = backend.create();
        store = sandbox.store();
    }

    @AfterParameterizedClassInvocation
    static void dropDatabase() {
        if (sandbox != null) {
            sandbox.close();
        }
    }

    @BeforeEach
    void begin() throws SQLException {
        transaction = sandbox.connect();
        transaction.setAutoCommit(false);
    }

    @AfterEach
    void end() throws SQLException {
        transaction.close();
    }

    @Test
    void aLockedLeaseDoesNotHoldUpThoseThatWouldShareItsStatement() throws SQLException {
        LeaseStore leases = store.leases();
        List<String> names = IntStream.range(0, 10).mapToObj(i -> "lease-" + i).toList();
        getAll(names.stream().map(name -> leases.raise(name, 1, 0)).toList());
        Sql.update(transaction, "UPDATE semel_leases SET mark = 1 WHERE name = ?", (Object) "lease-9".getBytes(UTF_8));

        var answers = names.stream().map(name -> leases.acquire(name, 1, LONG)).toList();

        assertThat(getAll(answers.subList(0, 9))).allMatch(Optional::isPresent);
        transaction.rollback();
        assertThat(get(answers.get(9))).isPresent();
    }

    @Test
    void aLockedRecordIsStillReadAndFoundByAClaim() throws SQLException {
        Write first = claimed(store, "found");
        update(first.id());

        assertThat(get(store.read(first.id())).orElseThrow().stamp()).isEqualTo(first.stamp());
        assertThat(get(store.claim(claim("found"))).orElseThrow().stamp()).isEqualTo(first.stamp());
    }

    @Test
    void aLockedRecordIsNotReplacedOrRemovedUntilItIsFree() throws SQLException {
        Write claim = claimed(store, "kept");

        update(claim.id());

        assertThat(get(store.replace(claim.stamp(), completion(claim)))).isFalse();
        assertThat(get(store.remove(claim.id(), claim.stamp()))).isFalse();
        transaction.rollback();
        assertThat(get(store.replace(claim.stamp(), completion(claim)))).isTrue();
    }

    @Test
    void aBatchPassesOverLockedRecordsWithoutRunningIntoALockTimeOut() throws SQLException {
        List<Write> running = List.of(claimed(store, "locked"), claimed(store, "locked too"), claimed(store, "free"));
        update(running.get(0).id());
        update(running.get(1).id());
        if (backend != Backend.H2) {
            insert(Writes.id("uncommitted"), true);
        }
        BlockingDataSource source = new BlockingDataSource(sandbox.pool(2));
        JdbcStore node = sandbox.store(source);
        source.errors.set(0);

        source.block();
        var waiting = node.claim(claim("uncommitted"));
        var duplicate = node.claim(claim("locked"));
        var fresh = node.claim(claim("fresh"));
        var replaced = running.subList(1, 3).stream()
                .map(write -> node.replace(write.stamp(), completion(write)))
                .toList();
        source.open();

        assertThat(get(duplicate)).isPresent();
        assertThat(get(fresh)).isEmpty();
        assertThat(getAll(replaced)).containsExactly(false, true);
        transaction.rollback();
        assertThat(get(waiting)).isEmpty();
        assertThat(source.errors).hasValue(0);
    }

    @Test
    void aPurgePassesOverALockedRecord() throws SQLException {
        update(completed(store, "expired and locked", Duration.ZERO, bytes(1)).id());
        completed(store, "expired", Duration.ZERO, bytes(1));

        assertThat(get(store.purge(10))).isEqualTo(1);
        transaction.rollback();
        assertThat(get(store.purge(10))).isEqualTo(1);
    }

    @Test
    void aClaimOfAnUncommittedKeyStepsAsideAndThenFindsTheRecord() throws SQLException {
        insert(Writes.id("committed"), true);

        var waiting = store.claim(claim("committed")).toCompletableFuture();
        completed(store, "meanwhile", LONG, bytes(1));

        assertThat(waiting).isNotDone();
        transaction.commit();
        assertThat(get(waiting).orElseThrow().stamp()).isEqualTo(7);
    }

    @Test
    void aClaimGetsTheKeyWhenAWriterThatTookNoLockRollsBack() throws SQLException {
        insert(Writes.id("rolled back"), false);

        var waiting = store.claim(claim("rolled back")).toCompletableFuture();
        claimed(store, "in the same batch");

        assertThat(waiting).isNotDone();
        transaction.rollback();
        assertThat(get(waiting)).isEmpty();
    }

    @Test
    void aClaimOfAnExpiredRecordThatIsLockedWaitsItsTurn() throws SQLException {
        update(completed(store, "stale", Duration.ZERO, bytes(1)).id());

        var waiting = store.claim(claim("stale")).toCompletableFuture();
        claimed(store, "beside it");

        assertThat(waiting).isNotDone();
        transaction.rollback();
        assertThat(get(waiting)).isEmpty();
    }

    @Test
    void aClaimThatStaysBlockedFailsAsNotApplied() throws SQLException {
        insert(Writes.id("blocked"), true);

        try (JdbcStore shortTimeout = JdbcStore.builder(sandbox.pool(2))
                .timeout(Duration.ofMillis(1_800))
                .build()) {
            StoreException failure = failureOf(shortTimeout.claim(claim("blocked")));

            assertThat(failure.kind()).isEqualTo(StoreException.Kind.NOT_APPLIED);
            if (backend != Backend.H2) {
                // It never waited inside the server, which would have ended in a lock time-out.
                assertThat(failure).hasMessageNotContaining("other writers");
            }
        }
    }

    private void update(RecordId id) throws SQLException {
        assertThat(Sql.update(transaction, "UPDATE semel_records SET stamp = 7 WHERE id = ?", (Object) id.bytes()))
                .isEqualTo(1);
    }

    private void insert(RecordId id, boolean withLock) throws SQLException {
        Tables tables = Sandbox.tablesOf(store);
        if (withLock && backend == Backend.POSTGRESQL) {
            Sql.execute(transaction, "SELECT pg_advisory_xact_lock(" + tables.lockKey(id) + ")");
        } else if (withLock && backend != Backend.H2) {
            Sql.execute(
                    transaction,
                    "SELECT slot FROM semel_slots WHERE slot = " + MysqlDialect.slot(tables, id) + " FOR UPDATE");
        }
        String insert = """
                INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
                VALUES (?, 7, TRUE, {now}, {now} + 600000, ?, ?)
                """;
        Sql.update(transaction, tables.sql(insert), id.bytes(), bytes(1), bytes(1));
    }
}

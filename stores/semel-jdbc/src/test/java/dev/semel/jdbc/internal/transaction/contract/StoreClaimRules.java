package dev.semel.jdbc.internal.transaction.contract;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.failureOf;
import static dev.semel.jdbc.Writes.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Transaction;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the store's own claims and replacements meet the records of a transaction. */
abstract class StoreClaimRules extends LedgerRules {
    private final Store shortTimeout;

    StoreClaimRules(TransactionalContract contract) {
        super(contract);
        shortTimeout = contract.nodeWithShortTimeout.store();
    }

    @ParameterizedTest(name = "joined {0}, {1} keys, commits {2}")
    @CsvSource({"false, 1, true", "false, 3, false", "true, 1, false", "true, 3, true"})
    void aClaimNeverWinsWhileATransactionCanCommitItsKey(boolean joined, int keys, boolean commits)
            throws SQLException {
        List<Write> claims = Writes.claims(key + "/", keys);
        Write cancel = new Write(claims.get(0).id(), 1, true, LONG, bytes(40), bytes(0));
        Write submit = new Write(claims.get(0).id(), 2, false, Duration.ZERO, bytes(40), bytes(600_000));
        List<Write> completions = claims.stream().map(Writes::completion).toList();
        Connection caller = joined ? transaction() : null;

        try (Transaction open = open(caller)) {
            assertThat(open.claim(claims, false)).allMatch(Transaction.Won.class::isInstance);

            if (!joined) {
                assertNotApplied(cancel, submit);
            }
            if (commits || joined) {
                open.complete(completions);
            }
        }
        if (joined) {
            assertNotApplied(cancel, submit);
            commitOrRollBack(caller, commits);
        }

        assertThat(get(otherNode.store().claim(cancel)).map(StoredRecord::stamp))
                .isEqualTo(commits ? Optional.of(completions.get(0).stamp()) : Optional.empty());
    }

    @ParameterizedTest(name = "joined {0}")
    @ValueSource(booleans = {false, true})
    void aTransactionNeverWinsAKeyThatACompletedClaimHas(boolean joined) throws SQLException {
        Write claim = Writes.claim(key);
        Connection caller = joined ? transaction() : null;
        if (joined) {
            // At some isolation levels, this fixes a snapshot without the record.
            Sql.one(caller, "SELECT count(*) FROM ledger", row -> row.getInt(1));
        }
        assertThat(get(otherNode.store().claim(Writes.completion(claim)))).isEmpty();

        try (Transaction late = open(caller)) {
            assertThat(late.claim(List.of(claim), false)).singleElement().isNotInstanceOf(Transaction.Won.class);
        }
    }

    @ParameterizedTest(name = "joined {0}, {1} keys, commits {2}")
    @CsvSource({"true, 1, true", "true, 1, false", "true, 3, true", "false, 1, true"})
    void anUnfinishedRecordExistsOnlyIfItsTransactionCommitsAndCanThenBeTakenOver(
            boolean joined, int keys, boolean commits) throws SQLException {
        List<Write> claims = Writes.claims(key + "/", keys);
        List<Write> submitted = claims.stream()
                .map(claim -> new Write(claim.id(), claim.stamp() + 1, false, Duration.ZERO, bytes(40), bytes(1 << 20)))
                .toList();
        Store store = otherNode.store();
        Connection caller = joined ? transaction() : null;

        try (Transaction open = open(caller)) {
            assertThat(open.claim(claims, false)).allMatch(Transaction.Won.class::isInstance);
            Ledger.write(open.connection(), key);
            open.complete(submitted);
        }
        if (joined) {
            assertThat(get(store.read(claims.get(0).id()))).isEmpty();
            commitOrRollBack(caller, commits);
        }

        assertThat(entries()).hasSize(commits ? 1 : 0);
        for (Write write : submitted) {
            assertThat(get(store.read(write.id())).map(due -> !due.completed() && due.deadline() <= due.readAt()))
                    .isEqualTo(commits ? Optional.of(true) : Optional.empty());
            assertThat(get(store.replace(write.stamp(), new Write(write.id(), 7, false, LONG, bytes(9), null))))
                    .isEqualTo(commits);
            get(store.read(write.id()))
                    .ifPresent(taken -> assertThat(Arrays.mismatch(taken.payload(), write.payload()))
                            .isEqualTo(-1));
            assertThat(get(store.remove(write.id(), 7))).isEqualTo(commits);
        }
    }

    @Test
    void aDatabaseStepCanKeepThePayload() throws SQLException {
        Write claim = new Write(Writes.id(key), 1, false, LONG, bytes(40), bytes(100));
        assertThat(get(node.store().claim(claim))).isEmpty();

        try (Transaction step = open(null)) {
            Ledger.write(step.connection(), key);
            assertThat(step.replace(1, new Write(claim.id(), 2, true, LONG, bytes(9), null)))
                    .isTrue();
        }

        assertThat(get(otherNode.store().read(claim.id())).orElseThrow().payload())
                .isEqualTo(claim.payload());
    }

    private void assertNotApplied(Write... claims) {
        assertThat(Stream.of(claims).map(shortTimeout::claim).toList())
                .allSatisfy(claim -> assertThat(failureOf(claim).kind()).isEqualTo(StoreException.Kind.NOT_APPLIED));
    }

    private Transaction open(Connection caller) {
        var transactions = node.store().transactions().orElseThrow();
        return caller == null ? transactions.begin() : transactions.join(caller);
    }
}

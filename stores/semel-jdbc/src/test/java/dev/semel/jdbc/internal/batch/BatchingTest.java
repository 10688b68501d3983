package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.claims;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.failureOf;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static dev.semel.jdbc.Writes.renewal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test submits to a store that has no connection yet, so that all of its operations meet in one queue. */
@ParameterizedClass
@EnumSource(Backend.class)
class BatchingTest {
    private static Sandbox sandbox;
    private static JdbcStore other;

    @Parameter
    Backend backend;

    private BlockingDataSource source;
    private JdbcStore store;

    @BeforeParameterizedClassInvocation
    static void createDatabase(Backend backend) {
        sandbox = backend.create();
        other = sandbox.store();
    }

    @AfterParameterizedClassInvocation
    static void dropDatabase() {
        if (sandbox != null) {
            sandbox.close();
        }
    }

    @BeforeEach
    void openStore() {
        source = new BlockingDataSource(sandbox.pool(2));
        store = sandbox.store(source);
        source.block();
        source.commits.set(0);
    }

    @AfterEach
    void closeStore() {
        source.open();
        store.close();
    }

    @Test
    void concurrentClaimsShareOneCommit() {
        var answers = claims("shared", 100).stream().map(store::claim).toList();
        source.open();

        assertThat(getAll(answers)).hasSize(100).allMatch(Optional::isEmpty);
        assertThat(source.commits).hasValue(1);
    }

    @Test
    void concurrentCompletionsShareOneCommit() {
        List<Write> claims = claims("ending", 100);
        getAll(claims.stream().map(other::claim).toList());

        var answers = claims.stream()
                .map(claim -> store.replace(claim.stamp(), completion(claim)))
                .toList();
        source.open();

        assertThat(getAll(answers)).hasSize(100).containsOnly(true);
        assertThat(source.commits).hasValue(1);
    }

    @Test
    void ofManyClaimsOfOneKeyInABatchTheFirstWinsAndTheOthersSeeIt() {
        List<Write> claims = Stream.generate(() -> claim("twice")).limit(100).toList();
        var answers = claims.stream().map(store::claim).toList();
        source.open();

        List<Optional<StoredRecord>> found = getAll(answers);
        assertThat(found.get(0)).isEmpty();
        assertThat(found.subList(1, 100))
                .extracting(record -> record.orElseThrow().stamp())
                .containsOnly(claims.get(0).stamp());
        assertThat(source.commits).hasValue(1);
    }

    @Test
    void ofSeveralChangesOfOneRecordInABatchOnlyTheFirstApplies() {
        Write claim = claimed(other, "changed");
        Write renewal = renewal(claim);
        var answers = List.of(
                store.replace(claim.stamp(), renewal),
                store.replace(claim.stamp(), completion(claim)),
                store.remove(claim.id(), claim.stamp()));
        source.open();

        assertThat(getAll(answers)).containsExactly(true, false, false);
        assertThat(get(other.read(claim.id())).orElseThrow().completed()).isFalse();
    }

    @Test
    void aClaimBehindARemovalOfItsKeyGetsTheKey() {
        Write first = claimed(other, "freed");
        var removed = store.remove(first.id(), first.stamp());
        var second = store.claim(claim("freed"));
        source.open();

        assertThat(get(removed)).isTrue();
        assertThat(get(second)).isEmpty();
    }

    @Test
    void aBatchOfNewAndTakenKeysAnswersEachRightly() {
        List<Write> claims = claims("mixed", 20);
        IntStream.range(0, 10).forEach(i -> claimed(other, "mixed" + 2 * i));

        var answers = claims.stream().map(store::claim).toList();
        source.open();

        for (int i = 0; i < 20; i++) {
            assertThat(get(answers.get(i)).isPresent()).isEqualTo(i % 2 == 0);
        }
    }

    @Test
    void aWriteThatTheDatabaseRefusesFailsAlone() throws SQLException {
        sandbox.execute(
                backend == Backend.SQLITE
                        ? "CREATE TRIGGER odd BEFORE INSERT ON semel_records WHEN new.stamp = 13"
                                + " BEGIN SELECT RAISE(ABORT, 'odd'); END"
                        : "ALTER TABLE semel_records ADD CONSTRAINT odd CHECK (stamp <> 13)");
        Write bad = new Write(Writes.id("mate5x"), 13, false, LONG, bytes(1), bytes(0));

        var refused = store.claim(bad);
        var mates = claims("mate", 10).stream().map(store::claim).toList();
        source.open();

        assertThat(getAll(mates)).allMatch(Optional::isEmpty);
        assertThat(failureOf(refused).kind()).isEqualTo(Kind.NOT_APPLIED);
        assertThat(get(other.read(bad.id()))).isEmpty();
    }

    @Test
    void largeResultsReadTogetherComeBackWhole() {
        List<Write> completions = IntStream.range(0, 4)
                .mapToObj(i -> completed(other, "large" + i, LONG, bytes(3 << 20)))
                .toList();

        List<CompletionStage<Optional<StoredRecord>>> answers = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            Write claim = claim("large" + i % 4);
            answers.add(i % 3 == 0 ? store.read(claim.id()) : store.claim(claim));
        }
        source.open();

        for (int i = 0; i < 12; i++) {
            byte[] payload = get(answers.get(i)).orElseThrow().payload();
            assertThat(Arrays.mismatch(payload, completions.get(i % 4).payload()))
                    .isEqualTo(-1);
        }
    }
}

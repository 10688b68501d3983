package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A server guesses the types of a batch's values, and a wrong guess rounds numbers or cuts and recodes bytes. */
class BatchedValuesTest {

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, ''",
        "MYSQL, ''",
        "MYSQL, &useServerPrepStmts=true",
        "MARIADB, ''",
        "MARIADB, &useServerPrepStmts=true"
    })
    void eachReplacementOfABatchStoresExactlyItsOwnValues(Backend backend, String options) {
        try (Sandbox sandbox = backend.create().with(options)) {
            JdbcStore other = sandbox.store();
            List<Write> claims = Stream.of("key", "KEY", "key ", "key\0", "stale")
                    .map(key -> claimed(other, key))
                    .toList();
            long keptDeadline =
                    get(other.read(claims.get(0).id())).orElseThrow().deadline();
            List<Write> writes = List.of(
                    new Write(claims.get(0).id(), Long.MAX_VALUE - 1, false, null, bytes(1), bytes(0)),
                    new Write(claims.get(1).id(), Long.MIN_VALUE + 1, true, LONG, bytes(4_096), bytes(200_000)),
                    new Write(claims.get(2).id(), -1, false, LONG, bytes(0), new byte[] {0, -1, ' '}),
                    completion(claims.get(3)));
            Write stale = claims.get(4);
            BlockingDataSource source = new BlockingDataSource(sandbox.pool(2));
            JdbcStore store = sandbox.store(source);
            source.block();
            source.commits.set(0);

            var answers = IntStream.range(0, writes.size())
                    .mapToObj(i -> store.replace(claims.get(i).stamp(), writes.get(i)))
                    .toList();
            var refused = store.replace(stale.stamp() ^ 1, completion(stale));
            source.open();

            assertThat(getAll(answers)).containsOnly(true);
            assertThat(get(refused)).isFalse();
            assertThat(source.commits).hasValue(1);
            Stream.concat(writes.stream(), Stream.of(stale)).forEach(write -> assertStored(other, write));
            assertThat(get(other.read(claims.get(0).id())).orElseThrow().deadline())
                    .isEqualTo(keptDeadline);
        }
    }

    /** A data source that the test has not wrapped gets the statements that are prepared for its session. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void aPreparedSessionStoresExactlyTheValuesOfClaimsAndReplacements(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            JdbcStore store = sandbox.store();
            BatchProtocol protocol = Sandbox.databaseOf(store).protocol();
            Connection connection = sandbox.connect();
            protocol.prepare(connection);

            for (int size : new int[] {3, 1}) {
                List<Write> claims = List.of(
                                new Write(
                                        Writes.id(size + "key"),
                                        Long.MAX_VALUE,
                                        false,
                                        LONG,
                                        bytes(4_096),
                                        bytes(200_000)),
                                new Write(Writes.id(size + "KEY"), Long.MIN_VALUE, false, LONG, bytes(0), bytes(0)),
                                new Write(Writes.id(size + "key "), -1, false, LONG, bytes(1), bytes(70_000)))
                        .subList(0, size);
                apply(
                        protocol,
                        connection,
                        claims.stream().map(StoreRequest.Claim::new).toList());
                claims.forEach(claim -> assertStored(store, claim));

                apply(
                        protocol,
                        connection,
                        claims.stream()
                                .map(claim -> new StoreRequest.Replace(
                                        claim.stamp(), withPayload(claim, claim.stamp() ^ 1, null)))
                                .toList());
                claims.forEach(claim -> assertStored(store, withPayload(claim, claim.stamp() ^ 1, claim.payload())));

                List<Write> last = claims.stream()
                        .map(claim -> withPayload(claim, claim.stamp(), bytes(100_000)))
                        .toList();
                apply(
                        protocol,
                        connection,
                        last.stream()
                                .map(write -> new StoreRequest.Replace(write.stamp() ^ 1, write))
                                .toList());
                last.forEach(write -> assertStored(store, write));
            }
        }
    }

    private static Write withPayload(Write write, long stamp, byte[] payload) {
        return new Write(write.id(), stamp, false, LONG, write.header(), payload);
    }

    private static void apply(BatchProtocol protocol, Connection connection, List<? extends StoreRequest<?>> requests)
            throws SQLException {
        RequestBatch batch = new RequestBatch(protocol.mixesWrites());
        assertThat(requests).allMatch(batch::offer);
        assertThat(protocol.apply(connection, batch).written()).hasSameSizeAs(requests);
    }

    private static void assertStored(JdbcStore store, Write write) {
        StoredRecord record = get(store.read(write.id())).orElseThrow();
        assertThat(record.stamp()).isEqualTo(write.stamp());
        assertThat(record.completed()).isEqualTo(write.completed());
        assertThat(record.header()).isEqualTo(write.header());
        assertThat(record.payload()).isEqualTo(write.payload());
    }
}

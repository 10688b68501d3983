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
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    private static void assertStored(JdbcStore store, Write write) {
        StoredRecord record = get(store.read(write.id())).orElseThrow();
        assertThat(record.stamp()).isEqualTo(write.stamp());
        assertThat(record.completed()).isEqualTo(write.completed());
        assertThat(record.header()).isEqualTo(write.header());
        assertThat(record.payload()).isEqualTo(write.payload());
    }
}

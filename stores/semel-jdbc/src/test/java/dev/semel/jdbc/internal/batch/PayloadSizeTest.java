package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.store.Write;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MySQL and MariaDB guess a type for each value, and cut what does not fit it, sometimes without a word. */
class PayloadSizeTest {
    private static final int[] SIZES = {0, 1, 255, 256, 16_383, 16_384, 65_535, 65_536, 200_000, 3, 1 << 20};

    @ParameterizedTest
    @CsvSource({
        "MYSQL, &allowMultiQueries=true",
        "MYSQL, &useServerPrepStmts=true&cachePrepStmts=true",
        "MARIADB, &useServerPrepStmts=false",
        "MARIADB, &useServerPrepStmts=true"
    })
    void payloadsAtEachTypesLimitComeBackWholeOutsideStrictMode(Backend backend, String options) {
        try (Sandbox sandbox = backend.create().with(options)) {
            JdbcStore store = sandbox.store(sandbox.pool(
                    1, config -> config.setConnectionInitSql("SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'")));
            List<Write> claims = IntStream.of(SIZES)
                    .mapToObj(size -> new Write(Writes.id("key" + size), size, false, LONG, bytes(4096), bytes(size)))
                    .toList();
            List<Write> completions = claims.stream()
                    .map(claim -> completion(claim, LONG, bytes(claim.payload().length)))
                    .toList();

            getAll(claims.stream().map(store::claim).toList());
            assertStored(store, claims);

            getAll(completions.stream()
                    .map(write -> store.replace(write.stamp() - 1, write))
                    .toList());
            assertStored(store, completions);
        }
    }

    private static void assertStored(JdbcStore store, List<Write> writes) {
        for (Write write : writes) {
            var record = get(store.read(write.id())).orElseThrow();
            assertThat(record.header()).isEqualTo(write.header());
            assertThat(Arrays.mismatch(record.payload(), write.payload())).isEqualTo(-1);
        }
    }
}

package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.failureOf;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.Write;
import dev.semel.testing.PrivateServer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NoRoomTest {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aWriteOverMaxAllowedPacketHasNoRoomAndItsBatchMatesGoThrough(Backend backend) {
        try (PrivateServer server = PrivateServer.start(backend.server(), "--max-allowed-packet=131072");
                Sandbox sandbox = Sandbox.at(server.endpoint().jdbcUrl())) {
            JdbcStore other = sandbox.store();
            List<Write> mates = IntStream.range(0, 8)
                    .mapToObj(i -> claimed(other, "mate" + i))
                    .toList();
            Write large = claimed(other, "large");
            BlockingDataSource source = new BlockingDataSource(sandbox.pool(2));
            JdbcStore store = sandbox.store(source);

            source.block();
            // It is under the limit, but each zero takes two bytes to send.
            var tooLarge = store.replace(large.stamp(), completion(large, LONG, new byte[100_000]));
            var answers = mates.stream()
                    .map(mate -> store.replace(mate.stamp(), completion(mate, LONG, bytes(30_000))))
                    .toList();
            source.open();

            StoreException failure = failureOf(tooLarge);
            assertThat(failure.kind()).isEqualTo(Kind.NO_ROOM);
            assertThat(failure).hasMessageContaining("max_allowed_packet");
            assertThat(getAll(answers)).containsOnly(true);
            assertThat(get(store.replace(large.stamp(), completion(large)))).isTrue();
        }
    }

    @Test
    void aFullSqliteDatabaseHasNoRoomAndStillTakesASmallWrite() {
        try (Sandbox sandbox = Sandbox.sqlite()) {
            JdbcStore store =
                    sandbox.store(sandbox.pool(2, config -> config.setConnectionInitSql("PRAGMA max_page_count = 50")));
            Write claim = claimed(store, "key");

            StoreException failure = failureOf(store.replace(claim.stamp(), completion(claim, LONG, bytes(1 << 20))));

            assertThat(failure.kind()).isEqualTo(Kind.NO_ROOM);
            assertThat(get(store.replace(claim.stamp(), completion(claim)))).isTrue();
        }
    }
}

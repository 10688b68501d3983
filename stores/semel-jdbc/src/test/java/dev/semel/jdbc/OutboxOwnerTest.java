package dev.semel.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.semel.Semel;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Applications that share a database, each with a store of its own. */
class OutboxOwnerTest {
    private Sandbox database;

    @AfterEach
    void close() {
        database.close();
    }

    private Semel semel(JdbcStore store, String namespace) {
        return database.own(Semel.builder(store)
                .namespace(namespace)
                .storeTimeout(Sandbox.LONG_TIMEOUT)
                .build());
    }

    /** What an application does at start-up. */
    private Outbox start(String namespace) {
        JdbcStore store = database.store();
        semel(store, namespace);
        return Outbox.create(store);
    }

    private void add(Outbox outbox, String value) throws SQLException {
        try (Connection connection = database.connect()) {
            connection.setAutoCommit(false);
            outbox.add(connection, OutboxMessage.of("orders", "key", value));
            connection.commit();
        }
    }

    @ParameterizedTest
    @EnumSource(Backend.class)
    void anotherNamespacesWriterIsRefusedAndWorksUnderItsOwnPrefix(Backend backend) throws SQLException {
        database = backend.create();
        add(start("shop"), "a");

        assertThatIllegalStateException()
                .isThrownBy(() -> start("billing"))
                .withMessageContainingAll("\"shop\"", "\"billing\"", "table prefix");

        add(start("shop"), "b");
        JdbcStore own = database.own(
                JdbcStore.builder(database.pool(2)).tablePrefix("billing_").build());
        semel(own, "billing");
        add(Outbox.create(own), "c");
        assertThat(database.number("SELECT count(*) FROM semel_outbox")).isEqualTo(2);
    }

    @Test
    void aSecondApplicationWithTheSameNamespaceAndAnotherClusterIsRefused() throws SQLException {
        database = Backend.POSTGRESQL.create();
        JdbcStore shopsStore = database.store();
        Outbox shops = Outbox.create(shopsStore);
        FakeBroker shopsBroker = new FakeBroker().inCluster("north");
        database.own(OutboxRelay.builder(semel(shopsStore, "default"), shops, shopsBroker)
                .start());
        add(shops, "a");
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(shopsBroker::received, List.of("a")::equals);
        JdbcStore billingsStore = database.store();
        Outbox billings = Outbox.create(billingsStore);

        OutboxRelay relay = database.own(
                OutboxRelay.builder(semel(billingsStore, "default"), billings, new FakeBroker().inCluster("south"))
                        .start());

        assertThat(relay.stopped()).failsWithin(Duration.ofSeconds(30));
        assertThatIllegalStateException()
                .isThrownBy(() -> add(billings, "b"))
                .withMessageContainingAll("south", "table prefix");
        add(shops, "c");
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(shopsBroker::received, List.of("a", "c")::equals);
    }

    @Test
    void anotherNamespacesRelayIsRefusedOnTablesThatAMigrationMade() throws SQLException {
        database = Backend.POSTGRESQL.create();
        database.execute(JdbcStore.schema(Dialect.POSTGRESQL, "semel_"), Outbox.schema(Dialect.POSTGRESQL, "semel_"));
        List<JdbcStore> stores = Stream.generate(() -> database.own(
                        JdbcStore.builder(database.pool(2)).createSchema(false).build()))
                .limit(2)
                .toList();
        Outbox shops = Outbox.open(stores.get(0));
        Outbox billings = Outbox.open(stores.get(1));
        FakeBroker broker = new FakeBroker();
        database.own(
                OutboxRelay.builder(semel(stores.get(0), "shop"), shops, broker).start());
        Semel billing = semel(stores.get(1), "billing");

        assertThatIllegalStateException()
                .isThrownBy(() -> database.own(
                        OutboxRelay.builder(billing, billings, new FakeBroker()).start()))
                .withMessageContaining("table prefix");
        assertThatIllegalStateException().isThrownBy(() -> add(billings, "b")).withMessageContaining("table prefix");

        add(shops, "a");
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(broker::received, List.of("a")::equals);
    }

    @ParameterizedTest
    @EnumSource(Backend.class)
    void anOutboxWithNoOwnerOnRecordBelongsToTheNamespaceThatHasRelayedIt(Backend backend) {
        database = backend.create();
        semel(database.store(), "shop")
                .lock("relay:semel_outbox")
                .tryAcquire()
                .orElseThrow()
                .close();

        assertThatIllegalStateException().isThrownBy(() -> start("billing")).withMessageContaining("\"shop\"");
        assertThat(start("shop").backlog().messages()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void ofNamespacesThatStartAtOnceOneWins(Backend backend) {
        database = backend.create();
        Outbox.create(database.store());

        List<CompletableFuture<Boolean>> starts = Stream.of("a", "b", "c", "d")
                .map(namespace -> CompletableFuture.supplyAsync(
                                () -> start(namespace), task -> new Thread(task).start())
                        .handle((outbox, refusal) -> refusal == null ? "won" : refusal.getMessage())
                        .thenApply(ending -> ending.contains("table prefix")))
                .toList();

        assertThat(starts).extracting(CompletableFuture::join).containsExactlyInAnyOrder(false, true, true, true);
    }

    @Test
    void aWriterWithoutASemelIsInTheDefaultNamespaceUnlessItNamesAnother() throws SQLException {
        database = Backend.H2.create();
        start("shop");
        Outbox nameless = Outbox.open(database.store());

        assertThatIllegalStateException()
                .isThrownBy(() -> add(nameless, "a"))
                .withMessageContaining("Outbox.create(store, namespace)");
        add(Outbox.open(database.store(), "shop"), "b");
        assertThat(nameless.backlog().messages()).isEqualTo(1);
    }
}

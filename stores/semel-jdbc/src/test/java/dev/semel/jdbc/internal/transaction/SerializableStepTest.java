package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.keys;
import static dev.semel.jdbc.Ledger.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import org.junit.jupiter.api.Test;

class SerializableStepTest {

    /** The statistics then say that the index of unfinished records is empty, which invites a scan of all of it. */
    @Test
    void aStepReadsNoOtherUnfinishedRecordOnceTheTableIsAnalyzed() throws Exception {
        try (Ledger ledger = new Ledger(
                Backend.POSTGRESQL.create(), pool -> pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE"))) {
            Node node = ledger.node(3);
            node.postAll(keys("old", 0, 1000));
            ledger.sandbox.execute("ANALYZE semel_records");
            Step.Database<String> book = Step.database("book", Codec.string());
            var order = node.semel()
                    .durable("order", Codec.string(), Codec.string())
                    .steps(book)
                    .build((input, steps) -> steps.run(book, connection -> write(connection, input)));
            Connection caller = ledger.pool(1).getConnection();
            caller.setAutoCommit(false);

            // The caller reads what the step writes. If the step read the caller's record too, one would have to fail.
            order.submit(caller, Call.of("queued"), "queued");
            Sql.execute(caller, "SELECT count(*) FROM ledger");
            order.run(Call.of("passing"), "passing");
            caller.commit();

            assertThat(ledger.entries("passing")).hasSize(1);
            assertThat(order.status(Call.of("queued")).state()).isNotEqualTo(State.ABSENT);
        }
    }
}

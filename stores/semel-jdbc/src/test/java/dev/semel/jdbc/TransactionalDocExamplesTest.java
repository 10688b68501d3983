package dev.semel.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.guard.Columns;
import dev.semel.jdbc.guard.GuardedTable;
import dev.semel.jdbc.guard.Insertion;
import dev.semel.jdbc.guard.StateChange;
import dev.semel.jdbc.guard.Transition;
import dev.semel.jdbc.guard.Update;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The examples of docs/transactions.md and docs/guarded-writes.md. */
class TransactionalDocExamplesTest {
    private record Message(String id, String cart) {}

    private static final class OutOfStock extends RuntimeException {
        OutOfStock(String message) {
            super(message);
        }
    }

    private static final class Book {
        String insert(Connection connection, String cart) throws SQLException {
            return Ledger.write(connection, cart);
        }

        List<String> insertAll(Connection connection, List<Message> messages) throws SQLException {
            return Ledger.writeAll(
                    connection, messages.stream().map(Message::cart).toList());
        }

        void note(Connection connection, String text) throws SQLException {
            Ledger.write(connection, text);
        }
    }

    private final Book orders = new Book();
    private final Book audit = new Book();
    private final String key = "key";
    private final String userId = "7";
    private final String cart = "tea";
    private Ledger ledger;
    private Semel semel;

    @BeforeEach
    void open() throws SQLException {
        ledger = new Ledger(Backend.SQLITE.create());
        semel = ledger.node(2).semel();
    }

    @AfterEach
    void close() {
        ledger.close();
    }

    @Test
    void anOrderIsPlacedInSemelsTransaction() throws SQLException {
        TransactionalOperation<String> placeOrder = semel.transactional("place-order", Codec.string())
                .rejects(OutOfStock.class, OutOfStock::new)
                .build();

        Call call = Call.of(key).caller(userId).payload(cart);
        String number = placeOrder.run(call, connection -> orders.insert(connection, cart));

        assertThat(placeOrder.run(call, connection -> "again")).isEqualTo(number);
        assertThat(ledger.entries("")).containsExactly(cart);
    }

    @Test
    void anOrderIsPlacedOptimistically() throws SQLException {
        TransactionalOperation<String> placeOrder = semel.transactional("place-order", Codec.string())
                .optimistic(true)
                .build();

        String number = placeOrder.run(Call.of(key), connection -> orders.insert(connection, cart));

        assertThat(placeOrder.run(Call.of(key), connection -> orders.insert(connection, cart)))
                .isEqualTo(number);
        assertThat(ledger.entries("")).containsExactly(cart);
    }

    @Test
    void anOrderIsPlacedInTheCallersTransaction() throws SQLException {
        TransactionalOperation<String> placeOrder = placeOrder();
        Call call = Call.of(key);
        Connection connection = ledger.sandbox.connect();

        connection.setAutoCommit(false);
        audit.note(connection, "checkout");
        String number = placeOrder.run(connection, call, same -> orders.insert(same, cart));
        connection.commit();

        assertThat(placeOrder.run(call, again -> "again")).isEqualTo(number);
        assertThat(ledger.entries("")).containsExactly("checkout", cart);
    }

    @Test
    void aBatchPlacesEachOrderOnce() throws SQLException {
        TransactionalOperation<String> placeOrder = placeOrder();
        List<Message> messages = List.of(new Message("1", "tea"), new Message("2", "rice"), new Message("1", "tea"));

        List<Outcome<String>> outcomes = placeOrder.runBatch(
                messages,
                message -> Call.of(message.id()).payload(message.cart()),
                (connection, fresh) -> orders.insertAll(connection, fresh));

        assertThat(outcomes).containsExactly(Ledger.ran("tea"), Ledger.ran("rice"), Ledger.replayed("tea"));
    }

    @Test
    void anOrderGuardsItself() throws SQLException {
        ledger.sandbox.execute("""
                CREATE TABLE orders (id INTEGER PRIMARY KEY, state TEXT, cents INTEGER, paid_by TEXT,
                    version INTEGER DEFAULT 0)
                """);
        Connection connection = ledger.sandbox.connect();

        GuardedTable orders = GuardedTable.of("orders", "id");

        Columns order = Columns.of("id", 7).and("state", "unpaid").and("cents", 1999);
        Insertion insertion = orders.insertOnce(connection, order);

        orders.upsert(connection, Columns.of("id", 7).and("state", "unpaid").and("cents", 2499));
        assertThat(ledger.sandbox.number("SELECT cents FROM orders")).isEqualTo(2499);

        StateChange<String> pay = StateChange.of("state", "unpaid", "paid").orFrom("overdue");
        Columns payment = Columns.of("id", 7).and("paid_by", "card");
        Transition transition = orders.transition(connection, pay, payment);

        Columns discount = Columns.of("id", 7).and("cents", 999);
        Update update = orders.updateIfVersion(connection, "version", 0, discount);

        assertThat(insertion).isEqualTo(Insertion.INSERTED);
        assertThat(transition).isEqualTo(Transition.APPLIED);
        assertThat(update).isEqualTo(Update.APPLIED);
    }

    private TransactionalOperation<String> placeOrder() {
        return semel.transactional("place-order", Codec.string()).build();
    }
}

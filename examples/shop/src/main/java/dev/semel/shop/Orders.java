package dev.semel.shop;

import dev.semel.id.Snowflake;
import dev.semel.jdbc.guard.Columns;
import dev.semel.jdbc.guard.GuardedTable;
import dev.semel.jdbc.guard.StateChange;
import dev.semel.jdbc.guard.Transition;
import dev.semel.jdbc.guard.Update;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The orders table. Every change to an order is a guarded write, which is safe to repeat. */
@Repository
class Orders {
    private static final GuardedTable TABLE = GuardedTable.of("orders", "id");

    private final JdbcTemplate jdbc;
    private final JdbcClient sql;
    private final Snowflake ids;

    Orders(JdbcTemplate jdbc, Snowflake ids) {
        this.jdbc = jdbc;
        this.sql = JdbcClient.create(jdbc);
        this.ids = ids;
    }

    Order place(Cart cart) {
        long id = ids.next();
        sql.sql(
                        "INSERT INTO orders (id, customer, product, quantity, state, billed, version) VALUES (?, ?, ?, ?, 'UNPAID', FALSE, 1)")
                .params(id, cart.customer(), cart.product().name(), cart.quantity())
                .update();
        return find(id).orElseThrow();
    }

    Optional<Order> find(long id) {
        return sql.sql("SELECT * FROM orders WHERE id = ?")
                .param(id)
                .query(Order.class)
                .optional();
    }

    /** Snowflake IDs rise with time. */
    List<Order> latest() {
        return sql.sql("SELECT * FROM orders ORDER BY id DESC LIMIT 50")
                .query(Order.class)
                .list();
    }

    boolean replace(Order order, Cart cart) {
        return changeIfOpen(
                order,
                row(order)
                        .and("customer", cart.customer())
                        .and("product", cart.product())
                        .and("quantity", cart.quantity()));
    }

    boolean cancel(Order order) {
        return changeIfOpen(order, row(order).and("state", Order.State.CANCELLED));
    }

    boolean bill(Order order) {
        return changeIfOpen(order, row(order).and("billed", true));
    }

    boolean markPaid(Order order, String receipt) {
        return end(order, Order.State.PAID, row(order).and("receipt", receipt));
    }

    boolean end(Order order, Order.State state) {
        return end(order, state, row(order));
    }

    /** Only an unpaid order changes, so of any number of calls exactly one returns true. */
    private boolean end(Order order, Order.State state, Columns row) {
        StateChange<Order.State> change = StateChange.of("state", Order.State.UNPAID, state);
        return jdbc.execute((Connection connection) ->
                        TABLE.transition(connection, change, row.and("version", order.version() + 1)))
                == Transition.APPLIED;
    }

    /** False, with nothing changed, if the order is closed or has changed since it was read. */
    private boolean changeIfOpen(Order order, Columns row) {
        return order.isOpen()
                && jdbc.execute((Connection connection) ->
                                TABLE.updateIfVersion(connection, "version", order.version(), row))
                        == Update.APPLIED;
    }

    private static Columns row(Order order) {
        return Columns.of("id", order.id());
    }
}

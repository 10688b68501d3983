package dev.semel.system;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.DurableOperation;
import dev.semel.Outcome;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.Steps;
import dev.semel.jdbc.JdbcStore;
import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;

/**
 * A durable checkout that can be stopped at any point, in two releases. An order is named {@code END:POINT:ANYTHING}. If
 * its end is "rejected", it is refunded and released after its charge. On Redis there are no database steps.
 */
final class DurableShop implements AutoCloseable {

    /** Where a crash can strike. Only a rejected order comes to those from {@link #INSIDE_REFUND_BEFORE_THE_REQUEST} on. */
    enum Point {
        BEFORE_RESERVE,
        INSIDE_RESERVE,
        AFTER_RESERVE,
        INSIDE_CHARGE_BEFORE_THE_REQUEST,
        INSIDE_CHARGE_AFTER_THE_DEBIT,
        AFTER_CHARGE,
        INSIDE_MARK_PAID,
        AFTER_MARK_PAID,
        INSIDE_REFUND_BEFORE_THE_REQUEST,
        INSIDE_REFUND_AFTER_THE_CREDIT,
        INSIDE_RELEASE;

        boolean isInATransaction() {
            return this == INSIDE_RESERVE || this == INSIDE_MARK_PAID || this == INSIDE_RELEASE;
        }
    }

    /** The second release has one more field in its input, a step before the charge, and a last step. */
    enum Release {
        FIRST,
        SECOND
    }

    interface Cart {
        String order();
    }

    record FirstCart(String order) implements Cart {}

    record SecondCart(String order, String coupon) implements Cart {}

    static final class OutOfStock extends RuntimeException {
        OutOfStock(String message) {
            super(message);
        }
    }

    final DurableOperation<Cart, String> checkout;
    private final Step.Database<Void> reserve = Step.database("reserve", Codec.none());
    private final Step.Database<Void> release = Step.database("release", Codec.none());
    private final Step.Database<Void> markPaid = Step.database("mark-paid", Codec.none());
    private final Step.Database<Void> redeem = Step.database("redeem", Codec.none());
    private final Step.Database<Void> ship = Step.database("ship", Codec.none());
    private final Step.Outside<String> charge;
    private final Step.Outside<String> refund;
    private final HikariDataSource pool = new HikariDataSource();
    private final boolean sql;
    private final Store store;
    private final Semel semel;
    private final Bank bank;
    private final BiConsumer<String, Point> at;

    DurableShop(
            Release version,
            String storeUrl,
            String namespace,
            Bank bank,
            Duration sweep,
            BiConsumer<String, Point> at) {
        this.sql = storeUrl.startsWith("jdbc:");
        this.bank = bank;
        this.at = at;
        pool.setJdbcUrl(storeUrl);
        pool.setMaximumPoolSize(5);
        store = sql ? JdbcStore.create(pool) : RedisStore.create(storeUrl);
        // The node that sweeps is never killed, so its lease need not run out.
        boolean victim = sweep.toMinutes() > 0;
        semel = Semel.builder(store)
                .namespace(namespace)
                .lease(victim ? Duration.ofSeconds(1) : Duration.ofHours(1))
                .storeTimeout(Duration.ofSeconds(30))
                .sweepInterval(sweep)
                .build();
        Doubt<String> askTheBank = Doubt.ask(
                inquiry -> bank.lookUp(inquiry.downstreamKey())
                        .map(Resolution::happened)
                        .orElseGet(Resolution::notHappened),
                Duration.ofMillis(200));
        charge = Step.outside("charge", Codec.string()).whenInDoubt(askTheBank);
        refund = Step.outside("refund", Codec.string()).whenInDoubt(askTheBank);
        ObjectMapper mapper = new ObjectMapper();
        Class<? extends Cart> cart = version == Release.FIRST ? FirstCart.class : SecondCart.class;
        Codec<Cart> cartCodec = Codec.of(mapper::writeValueAsBytes, json -> mapper.readValue(json, cart));
        DurableOperation.Builder<Cart, String> builder = semel.durable("checkout", cartCodec, Codec.string())
                .steps(charge, refund)
                .rejects(OutOfStock.class, OutOfStock::new);
        if (sql) {
            builder.steps(reserve, release, markPaid);
        }
        if (version == Release.SECOND) {
            builder.steps(redeem, ship);
        }
        checkout = builder.build(this::checkOut);
    }

    private String checkOut(Cart cart, Steps steps) throws Exception {
        String order = cart.order();
        at.accept(order, Point.BEFORE_RESERVE);
        if (sql) {
            steps.run(reserve, connection -> note(connection, order, "reserved", Point.INSIDE_RESERVE));
            steps.onUndo(release, connection -> note(connection, order, "released", Point.INSIDE_RELEASE));
        }
        at.accept(order, Point.AFTER_RESERVE);
        if (cart instanceof SecondCart second) {
            steps.run(redeem, connection -> note(connection, order, "coupon " + second.coupon(), null));
        }
        String receipt = steps.run(charge, attempt -> {
            at.accept(order, Point.INSIDE_CHARGE_BEFORE_THE_REQUEST);
            String debited = bank.debit(attempt.downstreamKey(), order);
            at.accept(order, Point.INSIDE_CHARGE_AFTER_THE_DEBIT);
            return debited;
        });
        steps.onUndo(refund, attempt -> {
            at.accept(order, Point.INSIDE_REFUND_BEFORE_THE_REQUEST);
            String credited = bank.debit(attempt.downstreamKey(), "refund of " + order);
            at.accept(order, Point.INSIDE_REFUND_AFTER_THE_CREDIT);
            return credited;
        });
        at.accept(order, Point.AFTER_CHARGE);
        if (order.startsWith("rejected")) {
            throw new OutOfStock("sold out");
        }
        if (sql) {
            steps.run(markPaid, connection -> note(connection, order, "paid " + receipt, Point.INSIDE_MARK_PAID));
        }
        at.accept(order, Point.AFTER_MARK_PAID);
        if (cart instanceof SecondCart) {
            steps.run(ship, connection -> note(connection, order, "shipped", null));
        }
        return receipt;
    }

    private Void note(Connection connection, String order, String note, Point point) throws Exception {
        Tables.insert(connection, "reserved", order, note);
        at.accept(order, point);
        return null;
    }

    @Override
    public void close() {
        semel.close();
        store.close();
        pool.close();
    }

    /** Takes each order as far as its point in the first release, and then waits to be killed. */
    public static void main(String[] arguments) throws InterruptedException {
        Semaphore stopped = new Semaphore(0);
        DurableShop shop = new DurableShop(
                Release.FIRST,
                arguments[0],
                arguments[1],
                new Bank(arguments[2]),
                Duration.ofHours(1),
                (order, point) -> {
                    if (order.contains(":" + point + ":")) {
                        stopped.release();
                        new Semaphore(0).acquireUninterruptibly();
                    }
                });
        for (String order : List.of(arguments).subList(3, arguments.length)) {
            new Thread(() -> {
                        Outcome<String> outcome = shop.checkout.tryRun(Call.of(order), new FirstCart(order));
                        System.out.println("Order " + order + " never reached its point: " + outcome);
                        System.exit(1);
                    })
                    .start();
            stopped.acquire();
        }
        System.out.println("Every order is at its point");
    }
}

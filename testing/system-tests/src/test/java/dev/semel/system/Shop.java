package dev.semel.system;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Attempt;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.jdbc.JdbcStore;
import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** A checkout of three steps, and a payment of one, that can be stopped at any point. */
final class Shop implements AutoCloseable {

    /** Where a crash can strike. */
    enum Point {
        BEFORE_RESERVE,
        INSIDE_RESERVE,
        AFTER_RESERVE,
        INSIDE_CHARGE_BEFORE_THE_REQUEST,
        INSIDE_CHARGE_WITH_THE_BANK_STILL_WORKING,
        INSIDE_CHARGE_AFTER_THE_DEBIT,
        AFTER_CHARGE,
        INSIDE_MARK_PAID,
        AFTER_MARK_PAID,
        BEFORE_THE_ANSWER
    }

    final SteppedOperation<String> checkout;
    final Operation<String> pay;
    private final Step.Database<Void> reserve = Step.database("reserve", Codec.none());
    private final Step.Outside<String> charge;
    private final Step.Database<Void> markPaid = Step.database("mark-paid", Codec.none());
    private final HikariDataSource pool = new HikariDataSource();
    private final Store store;
    private final Semel semel;
    private final Bank bank;

    Shop(String storeUrl, String namespace, Bank bank, Duration lease, Duration settle, Duration sweep) {
        boolean sql = storeUrl.startsWith("jdbc:");
        pool.setJdbcUrl(storeUrl);
        pool.setMaximumPoolSize(3);
        this.bank = bank;
        store = sql ? JdbcStore.create(pool) : RedisStore.create(storeUrl);
        semel = Semel.builder(store)
                .namespace(namespace)
                .lease(lease)
                .sweepInterval(sweep)
                .build();
        Doubt<String> askTheBank = Doubt.ask(
                inquiry -> bank.lookUp(inquiry.downstreamKey())
                        .map(Resolution::happened)
                        .orElseGet(Resolution::notHappened),
                settle);
        charge = Step.outside("charge", Codec.string()).whenInDoubt(askTheBank);
        pay = semel.operation("pay", Codec.string()).whenInDoubt(askTheBank).build();
        checkout = sql
                ? semel.stepped("checkout", Codec.string())
                        .steps(reserve, charge, markPaid)
                        .build()
                : null;
    }

    /** Checks an order out, or only pays for it if its name says so. */
    Outcome<String> place(String order, Point slowBankAt, Consumer<Point> at) {
        Call call = Call.of(order).reference(order);
        Outcome<String> outcome = order.startsWith("pay:")
                ? pay.tryRun(call, attempt -> debit(attempt, order, slowBankAt, at))
                : checkout.tryRun(call, steps -> {
                    at.accept(Point.BEFORE_RESERVE);
                    steps.run(
                            reserve, connection -> insert(connection, "reserved", order, "", at, Point.INSIDE_RESERVE));
                    at.accept(Point.AFTER_RESERVE);
                    String receipt = steps.run(charge, attempt -> debit(attempt, order, slowBankAt, at));
                    at.accept(Point.AFTER_CHARGE);
                    steps.run(
                            markPaid,
                            connection -> insert(connection, "paid", order, receipt, at, Point.INSIDE_MARK_PAID));
                    at.accept(Point.AFTER_MARK_PAID);
                    return receipt;
                });
        if (outcome instanceof Outcome.Completed) {
            at.accept(Point.BEFORE_THE_ANSWER);
        }
        return outcome;
    }

    Outcome<String> retry(String order) {
        return place(order, null, point -> {});
    }

    private String debit(Attempt attempt, String order, Point slowBankAt, Consumer<Point> at) throws Exception {
        at.accept(Point.INSIDE_CHARGE_BEFORE_THE_REQUEST);
        if (slowBankAt == Point.INSIDE_CHARGE_WITH_THE_BANK_STILL_WORKING) {
            bank.debitSlowly(attempt.downstreamKey(), order);
            at.accept(slowBankAt);
        }
        String receipt = bank.debit(attempt.downstreamKey(), order);
        at.accept(Point.INSIDE_CHARGE_AFTER_THE_DEBIT);
        return receipt;
    }

    private static Void insert(
            Connection connection, String table, String order, String note, Consumer<Point> at, Point point)
            throws Exception {
        Tables.insert(connection, table, order, note);
        at.accept(point);
        return null;
    }

    @Override
    public void close() {
        semel.close();
        store.close();
        pool.close();
    }

    /** Takes each order, named {@code KIND:POINT:ANYTHING}, as far as its point, and then waits to be killed. */
    public static void main(String[] arguments) throws InterruptedException {
        Duration never = Duration.ofHours(1);
        Shop shop = new Shop(arguments[0], arguments[1], new Bank(arguments[2]), Duration.ofSeconds(1), never, never);
        Semaphore stopped = new Semaphore(0);
        for (String order : List.of(arguments).subList(3, arguments.length)) {
            Point stop = Point.valueOf(order.split(":", -1)[1]);
            new Thread(() -> {
                        Outcome<String> outcome = shop.place(order, stop, point -> {
                            if (point == stop) {
                                stopped.release();
                                waitForEver();
                            }
                        });
                        System.out.println("Order " + order + " never reached its point: " + outcome);
                        System.exit(1);
                    })
                    .start();
            stopped.acquire();
        }
        System.out.println("Every order is at its point");
    }

    private static void waitForEver() {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}

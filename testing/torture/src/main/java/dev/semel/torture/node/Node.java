package dev.semel.torture.node;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Listener;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.id.IdException;
import dev.semel.jdbc.JdbcStore;
import dev.semel.redis.RedisStore;
import dev.semel.store.Page;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One process of the service. It runs until it is killed; an exception that nothing catches ends it, and fails the run.
 */
public final class Node {
    private static final Logger log = LoggerFactory.getLogger(Node.class);
    private static final String SQLITE = "jdbc:sqlite:";
    private static final int POOL_SIZE = 10;

    private final Setup setup;
    private final ControlConnection control;
    private final RemoteBank bank;
    private final Store store;
    private final Semel semel;

    private Node(Setup setup) throws IOException {
        this.setup = setup;
        this.control = new ControlConnection(setup.controlPort());
        this.bank = new RemoteBank(control);
        this.store = open(setup.store(), setup.number());
        this.semel = semel(store, control);
    }

    public static void main(String[] arguments) throws IOException {
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            log.error("Nothing caught this on {}", thread.getName(), thrown);
            Runtime.getRuntime().halt(1);
        });
        new Node(Setup.parse(arguments)).run();
    }

    private void run() throws IOException {
        switch (setup.scenario()) {
            case TRANSACTIONAL -> serve(0, new Shop(setup, semel, (JdbcStore) store, Effects::record));
            case LEASED ->
                serve(0, setup.isProtected() ? new Payments(semel, store, bank) : new UnprotectedPayments(bank));
            case GATEWAY ->
                serve(
                        retryUntilStoreIsUp(() -> Proxy.start(setup, semel)),
                        request -> request.answer(Answer.tryAgain("use HTTP")));
            case KAFKA -> serve(0, Events.start(setup, semel, (JdbcStore) store));
            case IDS -> serve(0, setup.isProtected() ? Ids.leased(setup, store) : Ids.unprotected());
        }
    }

    private void serve(int httpPort, Service service) throws IOException {
        control.send("ready " + setup.number() + " " + httpPort);
        control.listen(words -> {
            if (words[0].equals("bank")) {
                bank.replied(words);
            } else if (words[0].equals("unfinished")) {
                new Thread(() -> control.send("unfinished" + retryUntilStoreIsUp(this::unfinished)), "listing").start();
            } else {
                service.accept(new Request(
                        Integer.parseInt(words[2]),
                        OrderKind.valueOf(words[3]),
                        Long.parseLong(words[4]),
                        answer -> control.send("answer " + words[1] + " " + answer)));
            }
        });
    }

    /** The orders whose records are unfinished, each after a space. */
    private String unfinished() {
        StringBuilder orders = new StringBuilder();
        for (State state : List.of(State.RUNNING, State.IN_DOUBT, State.INTERRUPTED)) {
            String cursor = null;
            do {
                Page<RecordInfo> page = semel.records().list(state, cursor, 1_000);
                page.items().forEach(record -> orders.append(' ').append(Request.orderOf(record.key())));
                cursor = page.next();
            } while (cursor != null);
        }
        return orders.toString();
    }

    private static Semel semel(Store store, ControlConnection control) {
        return Semel.builder(store)
                .lease(Timing.LEASE)
                .storeTimeout(Timing.STORE_TIMEOUT)
                .sweepInterval(Duration.ofMillis(500))
                .listener(new Listener() {
                    @Override
                    public void conflict(String operation, String key) {
                        control.send("conflict " + Request.orderOf(key));
                    }
                })
                .build();
    }

    private static Store open(String url, int number) {
        if (url.startsWith(SQLITE)) {
            return retryUntilStoreIsUp(() -> JdbcStore.sqlite(Path.of(url.substring(SQLITE.length()))));
        }
        if (url.startsWith("redis:")) {
            return retryUntilStoreIsUp(
                    () -> RedisStore.create(url + "?timeout=" + Timing.STORE_TIMEOUT.toMillis() + "ms"));
        }
        Duration timeout = Timing.STORE_TIMEOUT.multipliedBy(3).dividedBy(2);
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        // Transactions take another path above READ COMMITTED, and both must agree. Left to find the level itself,
        // HikariCP never connects again if its first connection breaks while it asks.
        pool.setTransactionIsolation(number == 2 ? "TRANSACTION_REPEATABLE_READ" : "TRANSACTION_READ_COMMITTED");
        pool.setMaximumPoolSize(POOL_SIZE);
        pool.setMinimumIdle(2);
        pool.setConnectionTimeout(timeout.toMillis());
        pool.setValidationTimeout(Timing.STORE_TIMEOUT.toMillis());
        pool.setInitializationFailTimeout(-1);
        return retryUntilStoreIsUp(
                () -> JdbcStore.builder(pool).timeout(timeout).build());
    }

    /** A node may start in the middle of a fault. It then tries again, as it would under a supervisor. */
    static <T> T retryUntilStoreIsUp(Supplier<T> task) {
        while (true) {
            try {
                return task.get();
            } catch (StoreException | StoreUnavailableException | IdException e) {
                log.warn("The store is not there yet: {}", e.getMessage());
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            }
        }
    }
}

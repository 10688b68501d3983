package dev.semel.torture.node;

import dev.semel.Listener;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.id.IdException;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Page;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One process of the service. It runs until it is killed; an exception that nothing catches ends it, and fails the run.
 */
public final class Node {
    private static final Logger log = LoggerFactory.getLogger(Node.class);

    private final Setup setup;
    private final ControlConnection control;
    private final RemoteBank bank;
    private final Store store;
    private final Semel semel;

    private Node(Setup setup) throws IOException {
        this.setup = setup;
        this.control = new ControlConnection(setup.controlPort());
        this.bank = new RemoteBank(control);
        this.store = Stores.open(setup.store(), setup.number(), Timing.STORE_TIMEOUT);
        this.semel = semel(store, control);
    }

    public static void main(String[] arguments) throws IOException {
        haltOnUncaughtExceptions();
        new Node(Setup.parse(arguments)).run();
    }

    public static void haltOnUncaughtExceptions() {
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            log.error("Nothing caught this on {}", thread.getName(), thrown);
            Runtime.getRuntime().halt(1);
        });
    }

    private void run() throws IOException {
        switch (setup.scenario()) {
            case TRANSACTIONAL -> serve(0, new Shop(setup, semel, (JdbcStore) store, Effects::record));
            case LEASED ->
                serve(0, setup.isProtected() ? new Payments(setup, semel, store, bank) : new UnprotectedPayments(bank));
            case GATEWAY ->
                serve(
                        retryUntilStoreIsUp(() -> Proxy.start(setup, semel)),
                        request -> request.answer(Answer.tryAgain("use HTTP")));
            case KAFKA -> serve(0, Events.start(setup, semel, (JdbcStore) store));
            case IDS -> serve(0, setup.isProtected() ? Ids.leased(setup, store) : Ids.unprotected());
            case DURABLE ->
                serve(0, setup.isProtected() ? new Checkouts(semel, store, bank) : new UnprotectedCheckouts(bank));
            case CANCEL -> serve(retryUntilStoreIsUp(() -> Proxy.start(setup, semel)), paymentsAndShop());
        }
    }

    private Service paymentsAndShop() {
        Service payments = new Payments(setup, semel, store, bank);
        if (!(store instanceof JdbcStore sql)) {
            return payments;
        }
        Service shop = new Shop(setup, semel, sql, Effects::record);
        return request -> (request.kind().needsSql() ? shop : payments).accept(request);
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
                        Action.valueOf(words[4]),
                        Long.parseLong(words[5]),
                        answer -> control.send("answer " + words[1] + " " + answer)));
            }
        });
    }

    /** The orders whose records are unfinished, each after a space. */
    private String unfinished() {
        StringBuilder orders = new StringBuilder();
        for (State state : List.of(State.RUNNING, State.IN_DOUBT, State.INTERRUPTED, State.QUEUED, State.PARKED)) {
            forEachRecord(semel, state, record -> orders.append(' ').append(Request.orderOf(record.key())));
        }
        return orders.toString();
    }

    public static void forEachRecord(Semel semel, State state, Consumer<RecordInfo> action) {
        String cursor = null;
        do {
            Page<RecordInfo> page = semel.records().list(state, cursor, 1_000);
            page.items().forEach(action);
            cursor = page.next();
        } while (cursor != null);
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

    /** A node may start in the middle of a fault. It then tries again, as it would under a supervisor. */
    public static <T> T retryUntilStoreIsUp(Supplier<T> task) {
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

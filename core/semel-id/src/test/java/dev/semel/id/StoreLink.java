package dev.semel.id;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.store.CounterStore;
import dev.semel.store.LeaseStore;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** One node's way to a real store, which a test can cut, slow down and watch. */
final class StoreLink {

    private enum State {
        UP,
        CUT,
        SILENT
    }

    private final Store real;
    private final Map<Long, String> leasesByHolder = new ConcurrentHashMap<>();
    private final Map<Long, Long> tokensByHolder = new ConcurrentHashMap<>();
    private final ConcurrentLinkedQueue<Long> additions = new ConcurrentLinkedQueue<>();
    private final AtomicInteger underWay = new AtomicInteger();
    private final AtomicInteger roundTrips = new AtomicInteger();
    private final AtomicInteger renewals = new AtomicInteger();
    private volatile State state = State.UP;
    private volatile String losingRepliesTo = "";
    private volatile LongSupplier delayMillis = () -> 0;

    StoreLink(Store real) {
        this.real = real;
    }

    Store store() {
        LeaseStore leases = linked(LeaseStore.class, real.leases());
        CounterStore counters = linked(CounterStore.class, real.counters());
        return proxy(Store.class, (self, method, arguments) -> switch (method.getName()) {
            case "leases" -> leases;
            case "counters" -> counters;
            default -> throw new AssertionError("A generator called " + method);
        });
    }

    void cut() {
        state = State.CUT;
    }

    /** The store carries out calls of this method, and the node hears that they failed. */
    void loseRepliesTo(String method) {
        losingRepliesTo = method;
    }

    /** Calls from now on are never answered. */
    void fallSilent() {
        state = State.SILENT;
    }

    void restore() {
        state = State.UP;
        losingRepliesTo = "";
    }

    void delayReplies(LongSupplier millis) {
        delayMillis = millis;
    }

    /** Cuts the node off and lets its leases run out at once, which is all that a store sees of a killed process. */
    void kill() {
        cut();
        tokensByHolder.forEach((holder, token) -> real.leases()
                .renew(leasesByHolder.get(holder), holder, token, Duration.ofMillis(1), 0)
                .toCompletableFuture()
                .join());
        // Only to spare the next node a pause between two searches.
        LockSupport.parkNanos(MILLISECONDS.toNanos(3));
    }

    /** A copy of each acquisition, held up in the network, reaches the store now. */
    void repeatAcquisitions(Duration term) {
        leasesByHolder.forEach((holder, name) ->
                real.leases().acquire(name, holder, term).toCompletableFuture().join());
    }

    /** The amounts that the store was asked to add to a counter. */
    List<Long> additions() {
        return List.copyOf(additions);
    }

    /** Calls that are under way together count as one. */
    int roundTrips() {
        return roundTrips.get();
    }

    int renewals() {
        return renewals.get();
    }

    private <T> T linked(Class<T> type, T target) {
        return proxy(type, (self, method, arguments) -> {
            State now = state;
            boolean lost = method.getName().equals(losingRepliesTo);
            if (now == State.SILENT) {
                return new CompletableFuture<>();
            }
            if (now == State.CUT) {
                return CompletableFuture.failedFuture(new StoreException(StoreException.Kind.NOT_APPLIED, "cut off"));
            }
            if (underWay.getAndIncrement() == 0) {
                roundTrips.incrementAndGet();
            }
            switch (method.getName()) {
                case "acquire" -> leasesByHolder.put((Long) arguments[1], (String) arguments[0]);
                case "add" -> additions.add((Long) arguments[1]);
                case "renew" -> {
                    tokensByHolder.put((Long) arguments[1], (Long) arguments[2]);
                    renewals.incrementAndGet();
                }
                default -> {}
            }
            return reply((CompletionStage<?>) method.invoke(target, arguments), lost);
        });
    }

    private CompletionStage<?> reply(CompletionStage<?> answer, boolean lost) {
        long delay = delayMillis.getAsLong();
        CompletionStage<?> delayed = delay == 0
                ? answer
                : answer.thenApplyAsync(value -> value, CompletableFuture.delayedExecutor(delay, MILLISECONDS));
        return delayed.whenComplete((value, failure) -> {
            underWay.decrementAndGet();
            if (lost) {
                throw new StoreException(StoreException.Kind.UNKNOWN, "reply lost");
            }
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(StoreLink.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}

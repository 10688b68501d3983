package dev.semel.simulation;

import static dev.semel.simulation.EventLoop.MILLISECOND;

import dev.semel.store.CounterStore;
import dev.semel.store.Edit;
import dev.semel.store.HistoryStore;
import dev.semel.store.LeaseStore;
import dev.semel.store.MemoryStore;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A memory store on the scheduler's clock, behind a network that does all that the {@link Store} contract allows. */
final class Network implements Store {
    private static final Duration HOP = Duration.ofMillis(4);
    private static final Duration LONGEST_DELAY = Plan.LEASE.multipliedBy(3);
    private static final long EPOCH = 1_800_000_000_000L;

    /** How long after it was sent the last trace of a request is gone. */
    static final Duration LONGEST_LIFE = LONGEST_DELAY.multipliedBy(2);

    enum Fault {
        REFUSE,
        LOSE_REQUEST,
        LOSE_REPLY,
        DELAY_REQUEST,
        DELAY_REPLY,
        /** The sender hears of a failure, and the request arrives afterwards. */
        ARRIVE_LATE,
        /** It arrives twice, and the sender hears the second answer. */
        RESEND,
        /** It arrives twice, and the sender hears the first answer. */
        ECHO,
        /** A change is answered with false, because another writer has the record locked. */
        LOCKED,
        /** A completion does not fit. */
        NO_ROOM
    }

    /** Hears of each write that the store takes, with the record as it left it. */
    interface Witness {
        void wrote(Actor writer, RecordId id, Optional<StoredRecord> after, Arrival arrival);
    }

    /**
     * @param echo whether this is a second copy, of which the sender knows nothing
     * @param hadPayload whether the write carried a payload, and did not just keep the stored one
     */
    record Arrival(Duration sinceSent, boolean echo, boolean hadPayload) {}

    /** @param locked the answer for a locked record, or null if this request never meets a lock */
    private record Request<V>(
            String name, RecordId id, Supplier<CompletionStage<V>> run, Predicate<V> wrote, V locked, Write write) {
        boolean isLarge() {
            return locked != null && write != null && write.completed();
        }

        boolean hasPayload() {
            return write != null && write.payload() != null;
        }
    }

    private final EventLoop loop;
    private final Plan plan;
    private final Witness witness;
    private final MemoryStore store;
    private long clockJumps;
    private boolean calm;

    Network(EventLoop loop, Plan plan, Witness witness) {
        this.loop = loop;
        this.plan = plan;
        this.witness = witness;
        this.store = MemoryStore.builder()
                .clock(() -> Instant.ofEpochMilli(millis()))
                .build();
    }

    /** The store's clock. */
    long millis() {
        return EPOCH + clockJumps + loop.now() / MILLISECOND;
    }

    void jumpClock(Duration ahead) {
        clockJumps += ahead.toMillis();
    }

    boolean clockHasJumped() {
        return clockJumps > 0;
    }

    void calmDown() {
        calm = true;
    }

    boolean isCalm() {
        return calm;
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> claim(Write write) {
        return send(new Request<>("claim", write.id(), () -> store.claim(write), Optional::isEmpty, null, write));
    }

    @Override
    public CompletionStage<Boolean> replace(long stamp, Write write) {
        return send(new Request<>(
                "replace", write.id(), () -> store.replace(stamp, write), applied -> applied, false, write));
    }

    @Override
    public CompletionStage<Boolean> remove(RecordId id, long stamp) {
        return send(new Request<>("remove", id, () -> store.remove(id, stamp), applied -> applied, false, null));
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> read(RecordId id) {
        return unseen("read", () -> store.read(id));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listUnfinished(long from, String cursor, int limit) {
        return unseen("list", () -> store.listUnfinished(from, cursor, limit));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listCompleted(String cursor, int limit) {
        return unseen("list", () -> store.listCompleted(cursor, limit));
    }

    @Override
    public CompletionStage<Integer> purge(int limit) {
        return store.purge(limit);
    }

    @Override
    public CompletionStage<Boolean> edit(Edit edit) {
        return send(new Request<>("edit", edit.id(), () -> store.edit(edit), applied -> applied, false, null));
    }

    @Override
    public CompletionStage<Void> putIfAbsent(List<StoredRecord> records) {
        return store.putIfAbsent(records);
    }

    @Override
    public HistoryStore history() {
        return store.history();
    }

    @Override
    public LeaseStore leases() {
        return store.leases();
    }

    @Override
    public CounterStore counters() {
        return store.counters();
    }

    @Override
    public void close() {
        store.close();
    }

    /** Sends a request that changes nothing that the model sees. */
    private <V> CompletionStage<V> unseen(String name, Supplier<CompletionStage<V>> run) {
        return send(new Request<>(name, null, run, answer -> false, null, null));
    }

    private <V> CompletionStage<V> send(Request<V> request) {
        Trip<V> trip = new Trip<>(request);
        if (!trip.sender.machine.crashed) {
            trip.start(faultFor(request, trip.sender.machine));
        }
        return trip.answer;
    }

    private Fault faultFor(Request<?> request, Machine sender) {
        if (calm) {
            return null;
        }
        if (sender.cutOffUntil > loop.now()) {
            return Fault.LOSE_REQUEST;
        }
        if (plan.faults().isEmpty() || !loop.chance(plan.faultRate())) {
            return null;
        }
        Fault fault = loop.oneOf(plan.faults());
        boolean fits = fault == Fault.LOCKED ? request.locked() != null : fault != Fault.NO_ROOM || request.isLarge();
        return fits ? fault : null;
    }

    private Duration hop() {
        return loop.upTo(HOP);
    }

    private Duration delay() {
        return loop.upTo(loop.chance(0.5) ? LONGEST_DELAY : LONGEST_DELAY.dividedBy(10));
    }

    /** One request's way to the store and back. */
    private final class Trip<V> {
        final Actor sender = loop.current();
        final CompletableFuture<V> answer = new CompletableFuture<>();
        private final long sentAt = loop.now();
        private final Request<V> request;

        Trip(Request<V> request) {
            this.request = request;
        }

        void start(Fault fault) {
            sender.lastRequestAt = sentAt;
            if (fault == null) {
                arrive(hop(), value -> reply(hop(), value));
                return;
            }
            sender.faults++;
            loop.reach("fault " + fault);
            loop.log("sends a " + request.name() + ": " + fault);
            switch (fault) {
                case REFUSE -> fail(hop(), Kind.NOT_APPLIED);
                case LOSE_REQUEST -> fail(delay(), Kind.UNKNOWN);
                case LOSE_REPLY -> arrive(hop(), lost -> fail(delay(), Kind.UNKNOWN));
                case DELAY_REQUEST -> arrive(delay(), value -> reply(hop(), value));
                case DELAY_REPLY -> arrive(hop(), value -> reply(delay(), value));
                case ARRIVE_LATE -> {
                    fail(hop(), Kind.UNKNOWN);
                    arrive(delay(), lost -> {});
                }
                case RESEND -> arrive(hop(), lost -> arrive(delay(), value -> reply(hop(), value)));
                case ECHO -> {
                    arrive(hop(), value -> reply(hop(), value));
                    arrive(HOP.plus(delay()), true, lost -> {});
                }
                case LOCKED -> reply(hop(), request.locked());
                case NO_ROOM -> {
                    sender.foundNoRoom = true;
                    fail(hop(), Kind.NO_ROOM);
                }
            }
        }

        private void arrive(Duration delay, Consumer<V> then) {
            arrive(delay, false, then);
        }

        private void arrive(Duration delay, boolean echo, Consumer<V> then) {
            loop.after(delay, loop.world, () -> {
                V value = request.run().get().toCompletableFuture().join();
                if (request.wrote().test(value)) {
                    Optional<StoredRecord> after =
                            store.read(request.id()).toCompletableFuture().join();
                    witness.wrote(
                            sender,
                            request.id(),
                            after,
                            new Arrival(Duration.ofNanos(loop.now() - sentAt), echo, request.hasPayload()));
                }
                then.accept(value);
            });
        }

        private void reply(Duration delay, V value) {
            loop.after(delay, sender, () -> answer.complete(value));
        }

        private void fail(Duration delay, Kind kind) {
            loop.after(delay, sender, () -> answer.completeExceptionally(new StoreException(kind, "A fault")));
        }
    }
}

package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.StoreNamespaces;
import dev.semel.internal.Text;
import dev.semel.internal.call.Effect;
import dev.semel.internal.call.KeyScopes;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.durable.DurableDefinition;
import dev.semel.internal.lease.LockQueues;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.InFlight;
import dev.semel.internal.runtime.ResolverLimit;
import dev.semel.internal.runtime.Scheduler;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.internal.runtime.StoreProbe;
import dev.semel.internal.runtime.SystemScheduler;
import dev.semel.internal.sweep.BackgroundTasks;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes retried operations take effect once. Build one for the application, and define each operation on it once:
 *
 * <pre>{@code
 * Semel semel = Semel.builder(JdbcStore.create(dataSource)).build();
 * Operation<Receipt> pay = semel.operation("pay", receiptCodec).build();
 *
 * Receipt receipt = pay.run(Call.of(key).caller(userId).payload(order), attempt -> bank.charge(order));
 * }</pre>
 *
 * <p>An operation's name is part of the identity of its records, so it must not change while they are kept. Names are 1
 * to 100 bytes, and operations with the same name share their keys. Thread-safe, also on virtual threads.
 */
public final class Semel implements AutoCloseable {

    private static final Duration CLOSING_GRACE = Duration.ofSeconds(10);

    private final Engine engine;
    private final LockQueues lockQueues;
    private final Duration lease;
    private final KeyScopes scopes;
    private final BackgroundTasks background;
    private final Map<String, RecordKind> kindByName = new ConcurrentHashMap<>();
    private volatile boolean contextChecked;

    private Semel(Builder builder) {
        Events events = new Events(builder.listeners, RecordInfo::new);
        StoreClient store = new StoreClient(builder.store, builder.storeTimeout, builder.scheduler, events);
        engine = new Engine(
                builder.namespace,
                builder.context,
                store,
                new InFlight(builder.maxInFlight),
                events,
                new ResolverLimit());
        lockQueues = new LockQueues(engine);
        StoreNamespaces.add(builder.store, builder.namespace);
        lease = builder.lease;
        scopes = new KeyScopes(engine, builder.allowKeyChange);
        if (builder.context != null) {
            checkContext();
        }
        background = new BackgroundTasks(engine, builder.sweepInterval, builder.durableThreads);
        background.start();
    }

    /** Returns a builder for a Semel that keeps its records in {@code store}. */
    public static Builder builder(Store store) {
        return new Builder(store);
    }

    /** Defines an operation whose effect is outside the store's database: a charge, an email, a remote call. */
    public <T extends @Nullable Object> Operation.Builder<T> operation(String name, Codec<T> codec) {
        return new Operation.Builder<>(this, name, codec);
    }

    /** Defines an operation made of named steps, which a retry resumes at the first unfinished one. */
    public <T extends @Nullable Object> SteppedOperation.Builder<T> stepped(String name, Codec<T> codec) {
        return new SteppedOperation.Builder<>(this, name, codec);
    }

    /** Defines an operation of steps that stores its input, so that any node finishes it, with or without a retry. */
    public <I extends @Nullable Object, T extends @Nullable Object> DurableOperation.Builder<I, T> durable(
            String name, Codec<I> inputCodec, Codec<T> resultCodec) {
        return new DurableOperation.Builder<>(this, name, inputCodec, resultCodec);
    }

    /** Defines an operation whose effects are all inside the store's SQL database. */
    public <T extends @Nullable Object> TransactionalOperation.Builder<T> transactional(String name, Codec<T> codec) {
        return new TransactionalOperation.Builder<>(this, name, codec);
    }

    /** Returns the lock with this name, which all nodes in the namespace share. It uses this Semel's lease. */
    public NamedLock lock(String name) {
        return lock(name, lease);
    }

    /**
     * Works like {@link #lock(String)}, but the lock becomes free when its holder has not renewed it for {@code lease}.
     */
    public NamedLock lock(String name, Duration lease) {
        return new NamedLock(lockQueues, Checks.name("lock's name", name), Checks.lease(lease));
    }

    /** Returns the records in the store, to list, resolve and purge. */
    public Records records() {
        return new Records(engine);
    }

    /** Returns the namespace of this Semel's calls and locks. */
    public String namespace() {
        return engine.namespace();
    }

    /** Returns the context that {@link Builder#callContext} was given, if any. */
    public Optional<CallContext> callContext() {
        return Optional.ofNullable(engine.context());
    }

    /**
     * Checks that the settings that decide a call's key or caller have not changed since the operation's current
     * records were created, and saves the scope in the store. After such a change, a retry would not find its record.
     * Call this at start-up from code that has such settings. It also detects that a {@link CallContext} has been
     * removed.
     *
     * @param scope any text that changes when, and only when, those settings would lead a retry to a different record
     * @throws IllegalStateException if the scope has changed and the operation has records, unless
     *     {@link Builder#allowKeyChange} is set
     * @throws StoreUnavailableException if the store fails
     */
    public void checkKeyScope(String operation, String scope) {
        checkContext();
        scopes.checkOperation(Checks.name("operation's name", operation), scope);
    }

    /**
     * Works like {@link #checkKeyScope(String, String)}, for settings that apply only to some calls, so that a change
     * may affect only some records. After a change, it reads the store's records until it finds an affected one or has
     * read them all.
     *
     * @param scope describes all of those settings, in up to 1 MiB. It is stored as plain text.
     * @param moves receives the earlier scope, and returns a test for the records that a retry would no longer find. It
     *     receives null if the store has no earlier scope. In that case, at most 100,000 completed and 100,000
     *     unfinished records are tested.
     */
    public void checkKeyScope(String operation, String scope, Function<@Nullable String, Predicate<RecordInfo>> moves) {
        checkContext();
        scopes.checkEachRecord(
                Checks.name("operation's name", operation),
                scope,
                moves.andThen(moved -> record -> moved.test(new RecordInfo(record))));
    }

    /**
     * Makes the background sweep ask a resolver about only some of an operation's records. Use it where records with one
     * operation name have different resolvers, as the routes of a gateway do. A record is taken for another program's, and
     * skipped, if only one of it and the operation has a work time.
     *
     * @param operation a {@linkplain Operation#whenInDoubt copy} with the resolver and the settle delay for those records
     * @param records accepts them; it must be quick, and must not throw
     * @return an action that stops the asking
     * @throws IllegalArgumentException if the operation has no resolver, or belongs to another Semel
     */
    public Runnable sweepWith(Operation<?> operation, Predicate<RecordInfo> records) {
        Objects.requireNonNull(records, "records");
        OperationDefinition<?> definition = operation.definition();
        if (!definition.engine().equals(engine)
                || definition.leasing().effects().values().stream().noneMatch(Effect::hasResolver)) {
            throw new IllegalArgumentException("Give an operation of this Semel whose doubt policy is Doubt.ask");
        }
        return background.add(definition, record -> records.test(new RecordInfo(record)));
    }

    /**
     * Tries a small write that leaves no record, for example for a readiness probe. The stage fails with
     * {@link StoreUnavailableException} if the store refuses the write, as a read-only store does, or exceeds the store
     * timeout.
     */
    public CompletionStage<@Nullable Void> probeStore() {
        return StoreProbe.run(engine.store())
                .handleAsync(
                        (written, failure) -> {
                            if (failure != null) {
                                throw Errors.storeUnavailable(failure);
                            }
                            return null;
                        },
                        engine.scheduler().workers());
    }

    /**
     * Returns how many of this Semel's attempts ended after their record had been resolved or taken over. See
     * {@link Listener#conflict}.
     */
    public long conflicts() {
        return engine.events().conflicts();
    }

    /**
     * Stops finishing durable work in the background on this node, for example until the application is ready. Running
     * attempts stop before their next step, and this waits up to 10 seconds for that. Calls are still accepted, and run
     * their first attempt. Other nodes do the rest.
     */
    public void pauseDurableWork() {
        background.workers().pause(CLOSING_GRACE);
    }

    /** Lets this node finish durable work again, after {@link #pauseDurableWork}. */
    public void resumeDurableWork() {
        background.workers().resume();
    }

    /**
     * Refuses new calls, stops the background tasks, and waits up to 10 seconds for running calls and unwritten
     * records. It does not close the store, so close the store afterwards.
     */
    @Override
    public void close() {
        background.stop();
        int left = engine.inFlight().close(engine.scheduler(), CLOSING_GRACE);
        engine.events().reportTimings();
        if (left > 0) {
            Events.LOG.warn("Semel closed with {} calls or writes unfinished; their records may fall into doubt", left);
        }
    }

    <T extends @Nullable Object> OperationDefinition<T> register(OperationDefinition<T> operation) {
        checkName(operation);
        background.add(operation);
        return operation;
    }

    BackgroundTasks register(DurableDefinition<?, ?> definition) {
        checkName(definition.operation());
        background.add(definition);
        background.add(definition.operation());
        return background;
    }

    /** Leased and transactional operations may share a name, since each can answer from the other's records. */
    private void checkName(OperationDefinition<?> operation) {
        RecordKind kind = operation.kind() == RecordKind.TRANSACTIONAL ? RecordKind.LEASED : operation.kind();
        RecordKind first = kindByName.computeIfAbsent(operation.name(), name -> kind);
        if (first != kind) {
            String kinds = first == RecordKind.DURABLE || kind == RecordKind.DURABLE
                    ? "for durable work and for other work"
                    : "with steps and without";
            throw new IllegalStateException("The name " + Text.quote(operation.name()) + " is used both " + kinds
                    + ", and the two kinds cannot share records. Give this operation a different name");
        }
    }

    Engine engine() {
        return engine;
    }

    Duration lease() {
        return lease;
    }

    private void checkContext() {
        if (!contextChecked) {
            scopes.checkContext();
            contextChecked = true;
        }
    }

    /**
     * Builds a {@link Semel}. A value that is out of range causes an {@link IllegalArgumentException} that gives the
     * valid range. Not thread-safe.
     */
    public static final class Builder {
        private final Store store;
        private final List<Listener> listeners = new ArrayList<>();
        private String namespace = "default";
        private Duration lease = Duration.ofSeconds(30);
        private Duration storeTimeout = Duration.ofSeconds(3);
        private Duration sweepInterval = Duration.ofSeconds(5);
        private int maxInFlight = 65_536;
        private int durableThreads = 8;
        private @Nullable CallContext context;
        private boolean allowKeyChange;
        private Scheduler scheduler = SystemScheduler.SHARED;

        private Builder(Store store) {
            this.store = Objects.requireNonNull(store, "store");
        }

        /**
         * Sets the namespace, which separates this application's keys and locks from those of other applications in the
         * same store. The default is {@code default}.
         */
        public Builder namespace(String namespace) {
            this.namespace = Checks.name("namespace", namespace);
            return this;
        }

        /**
         * Sets the lease for operations and locks that do not set their own. The default is 30 seconds, and the minimum
         * is 100 ms.
         */
        public Builder lease(Duration lease) {
            this.lease = Checks.lease(lease);
            return this;
        }

        /** Sets how long a call waits for one answer from the store before it is refused. The default is 3 seconds. */
        public Builder storeTimeout(Duration timeout) {
            this.storeTimeout = Checks.within("store timeout", timeout, Duration.ofMillis(10), Duration.ofMinutes(10));
            return this;
        }

        /**
         * Sets how often the background tasks ask resolvers about records in doubt and purge expired ones. The default
         * is 5 seconds.
         */
        public Builder sweepInterval(Duration interval) {
            this.sweepInterval = Checks.within("sweep interval", interval, Duration.ofMillis(10), Duration.ofDays(1));
            return this;
        }

        /**
         * Sets the maximum number of running leased calls plus writes that the store has not accepted yet. Further
         * calls are refused with {@link OverloadedException}. The default is 65,536.
         */
        public Builder maxInFlight(int calls) {
            this.maxInFlight = Checks.within("maxInFlight", calls, 1, 10_000_000);
            return this;
        }

        /**
         * Sets the context that gives the caller and the tenant for calls that do not set them. By default there is
         * none.
         */
        public Builder callContext(CallContext context) {
            this.context = Objects.requireNonNull(context, "context");
            return this;
        }

        /**
         * Allows a change, such as a new {@link CallContext}, after which retries no longer find the records of their
         * first calls. A call that was made before the change runs again if it is retried after the change. You need
         * this for only one start. The default is false.
         */
        public Builder allowKeyChange(boolean allowed) {
            this.allowKeyChange = allowed;
            return this;
        }

        /** Sets how many records of durable operations this node works on at once in the background. The default is 8. */
        public Builder durableThreads(int threads) {
            this.durableThreads = Checks.within("durableThreads", threads, 1, 1_000);
            return this;
        }

        /** Replaces the real clock and threads. */
        Builder scheduler(Scheduler scheduler) {
            this.scheduler = scheduler;
            return this;
        }

        /** Adds a listener. */
        public Builder listener(Listener listener) {
            listeners.add(Objects.requireNonNull(listener, "listener"));
            return this;
        }

        /**
         * Builds the Semel and starts its background tasks.
         *
         * @throws IllegalStateException if the {@link CallContext} is new and the namespace has records, unless
         *     {@link #allowKeyChange} is set
         */
        public Semel build() {
            return new Semel(this);
        }
    }
}

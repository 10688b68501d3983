package dev.semel.jdbc;

import dev.semel.internal.Checks;
import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestWorkers;
import dev.semel.jdbc.internal.batch.SessionFactory;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.batch.StoreRequest.Purpose;
import dev.semel.jdbc.internal.batch.WorkerConnection;
import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.dialect.sqlite.SqliteFile;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.store.Database;
import dev.semel.jdbc.internal.store.RecordListing;
import dev.semel.jdbc.internal.store.Schema;
import dev.semel.jdbc.internal.store.SqlCounters;
import dev.semel.jdbc.internal.store.SqlEdits;
import dev.semel.jdbc.internal.store.SqlHistory;
import dev.semel.jdbc.internal.store.SqlLeases;
import dev.semel.jdbc.internal.store.Startup;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.store.CounterStore;
import dev.semel.store.Edit;
import dev.semel.store.HistoryStore;
import dev.semel.store.LeaseStore;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.StoredRecord;
import dev.semel.store.Transactions;
import dev.semel.store.Write;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A store in a SQL database of any {@link Dialect}. The application supplies the driver.
 *
 * <p>The store works through one connection, on which concurrent callers share statements and commits. It keeps that
 * connection for as long as it is open, so no call waits when the application has used up the pool. It returns the
 * connection with its settings unchanged. A shared pool therefore needs one connection more than the application does.
 *
 * <p>Stages complete on the store's own thread, so code that depends on them must not block.
 */
public final class JdbcStore implements Store {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofMillis(4_500);

    private final DataSource dataSource;
    private final Database database;
    private final BatchProtocol protocol;
    private final RequestWorkers workers;
    private final RecordListing unfinished;
    private final RecordListing completed;
    private final SqlHistory history;
    private final SqlEdits edits;
    private final LeaseStore leases;
    private final CounterStore counters;
    private final SqlTransactions transactions;

    private JdbcStore(Builder builder) {
        boolean ownsFile = builder.file != null;
        String description = ownsFile ? "the SQLite file " + builder.file : "the database";
        Startup startup = new Startup(builder.dataSource, builder.detect, description);
        LossPolicy policy = new LossPolicy(builder.allowLoss, builder.assumeDurable);
        database = Database.open(startup, builder.tablePrefix, builder.createSchema, policy);
        dataSource = builder.dataSource;
        Tables tables = database.tables();
        protocol = database.protocol();
        WorkerConnection.HoldPolicy usual = database.poolHasSpare()
                ? WorkerConnection.HoldPolicy.always(dataSource)
                : WorkerConnection.HoldPolicy.BRIEF;
        workers = new RequestWorkers(
                new SessionFactory(dataSource, tables.dialect(), protocol, database.durability(), builder.timeout),
                ownsFile ? WorkerConnection.HoldPolicy.OWNED : Objects.requireNonNullElse(builder.holdPolicy, usual),
                ownsFile,
                database.poolHasSpare());
        unfinished = RecordListing.ofUnfinished(tables, protocol);
        completed = RecordListing.ofCompleted(tables, protocol);
        history = new SqlHistory(database, workers);
        edits = new SqlEdits(database, workers.writer, history);
        leases = new SqlLeases(tables, protocol, workers.writer);
        counters = new SqlCounters(tables, protocol, workers.writer);
        transactions = new SqlTransactions(
                dataSource,
                tables,
                database.durability(),
                builder.timeout,
                database.poolHasSpare(),
                database.dialect()::transactionProtocols);
    }

    /**
     * Opens a store with the {@linkplain Builder defaults}.
     *
     * @throws StoreException as {@link Builder#build} does
     */
    public static JdbcStore create(DataSource dataSource) {
        return builder(dataSource).build();
    }

    /** Starts to configure a store. The store never closes the data source. */
    public static Builder builder(DataSource dataSource) {
        return new Builder(dataSource, null);
    }

    /**
     * Opens a store in a SQLite file, which it creates if need be. Every write is on disk before it is acknowledged,
     * and other processes on this machine may use the file meanwhile. Needs {@code org.xerial:sqlite-jdbc}.
     *
     * @throws StoreException if the driver or the directory is missing, or the file is not a database that this
     *     version can write
     */
    public static JdbcStore sqlite(Path file) {
        return sqliteBuilder(file).build();
    }

    /**
     * Starts to configure a store in a SQLite file, as {@link #sqlite} opens it.
     *
     * @throws StoreException if the driver or the directory is missing
     */
    public static Builder sqliteBuilder(Path file) {
        Path path = file.toAbsolutePath();
        String description = "the SQLite file " + path;
        Path directory = path.getParent();
        if (directory == null || Files.isDirectory(path)) {
            throw cannotOpen(description, "it is a directory. Name a file in it");
        }
        if (!Files.isDirectory(directory)) {
            throw cannotOpen(description, "there is no directory " + directory + ". Create it first");
        }
        if (!Files.isWritable(Files.exists(path) ? path : directory)) {
            throw cannotOpen(description, "this user may not write there");
        }
        DataSource dataSource;
        try {
            dataSource = SqliteFile.dataSource(path);
        } catch (NoClassDefFoundError e) {
            throw cannotOpen(description, "there is no driver. Add the dependency org.xerial:sqlite-jdbc");
        }
        Builder builder = new Builder(dataSource, path);
        builder.detect = SqliteFile.dialectOf(dataSource);
        return builder;
    }

    private static StoreException cannotOpen(String description, String reason) {
        return new StoreException(Kind.NOT_APPLIED, "Could not open " + description + ": " + reason);
    }

    /**
     * Returns the script that creates the store's tables, for a migration tool. Each statement ends with a semicolon
     * and a line break. Running it again changes nothing.
     *
     * @param tablePrefix as for {@link Builder#tablePrefix}, where the default is {@code semel_}
     * @throws IllegalArgumentException if the prefix is not valid
     */
    public static String schema(Dialect dialect, String tablePrefix) {
        return Schema.STORE.script(DialectRegistry.get(dialect), tablePrefix);
    }

    /** Returns the kind of database that the store detected. */
    public Dialect dialect() {
        return DialectRegistry.nameOf(database.dialect());
    }

    /** Returns the store's data source. Calls can join the transactions of its connections. */
    public DataSource dataSource() {
        return dataSource;
    }

    Database database() {
        return database;
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> claim(Write write) {
        if (write.payload() == null) {
            return CompletableFuture.failedFuture(new StoreException(Kind.NOT_APPLIED, "A claim needs a payload"));
        }
        return submit(write, new StoreRequest.Claim(write));
    }

    @Override
    public CompletionStage<Boolean> replace(long stamp, Write write) {
        return submit(write, new StoreRequest.Replace(stamp, write));
    }

    private <T> CompletionStage<T> submit(Write write, StoreRequest<T> request) {
        // Some databases would silently truncate the header.
        if (write.header().length > Write.MAX_HEADER_BYTES) {
            return CompletableFuture.failedFuture(new StoreException(
                    Kind.NO_ROOM,
                    "A header has at most " + Write.MAX_HEADER_BYTES + " bytes, not " + write.header().length));
        }
        return workers.writer.submit(request);
    }

    @Override
    public CompletionStage<Boolean> remove(RecordId id, long stamp) {
        return workers.writer.submit(new StoreRequest.Remove(id, stamp));
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> read(RecordId id) {
        return workers.reader.submit(new StoreRequest.Read(id));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listUnfinished(long from, @Nullable String cursor, int limit) {
        return workers.reader.submit(Purpose.READ, connection -> unfinished.page(connection, from, cursor, limit));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listCompleted(@Nullable String cursor, int limit) {
        return workers.reader.submit(Purpose.READ, connection -> completed.page(connection, 0, cursor, limit));
    }

    @Override
    public CompletionStage<Integer> purge(int limit) {
        // Some databases read a negative limit as no limit.
        return workers.writer.submit(Purpose.START, connection -> limit > 0 ? protocol.purge(connection, limit) : 0);
    }

    @Override
    public CompletionStage<Boolean> edit(Edit edit) {
        return edits.edit(edit);
    }

    @Override
    public CompletionStage<Void> putIfAbsent(List<StoredRecord> records) {
        return edits.putIfAbsent(records);
    }

    @Override
    public HistoryStore history() {
        return history;
    }

    @Override
    public LeaseStore leases() {
        return leases;
    }

    @Override
    public CounterStore counters() {
        return counters;
    }

    @Override
    public Optional<Transactions> transactions() {
        return Optional.of(transactions);
    }

    /** Waits for the submitted operations to end, then returns the connection. The data source stays open. */
    @Override
    public void close() {
        transactions.close();
        workers.close();
    }

    /** Configures a {@link JdbcStore}. Not thread-safe. */
    public static final class Builder {
        private static final Duration MIN_TIMEOUT = Duration.ofMillis(100);
        private static final Duration MAX_TIMEOUT = Duration.ofHours(1);

        private final DataSource dataSource;
        private final @Nullable Path file;
        private boolean allowLoss;
        private boolean assumeDurable;
        private String tablePrefix = Tables.DEFAULT_PREFIX;
        private boolean createSchema = true;
        private Duration timeout = DEFAULT_TIMEOUT;
        private WorkerConnection.@Nullable HoldPolicy holdPolicy;
        private Sql.Work<SqlDialect> detect = DialectRegistry::detect;

        private Builder(DataSource dataSource, @Nullable Path file) {
            this.file = file;
            this.dataSource = Objects.requireNonNull(dataSource, "dataSource");
        }

        /**
         * Sets the text that each table's name starts with. The default is {@code semel_}.
         *
         * @throws IllegalArgumentException unless it is 1 to 40 lower-case ASCII letters, digits and underscores, and
         *     starts with a letter
         */
        public Builder tablePrefix(String tablePrefix) {
            this.tablePrefix = Tables.checkPrefix(tablePrefix);
            return this;
        }

        /**
         * Sets whether to create missing tables. The default is true, and several nodes may create them at once. If the
         * tables exist, the store needs no right to create tables.
         */
        public Builder createSchema(boolean createSchema) {
            this.createSchema = createSchema;
            return this;
        }

        /**
         * Sets how long an operation may take, including its wait for a connection. The default is 4.5 seconds. An
         * operation that has not been sent after two thirds of this time fails and is never sent.
         *
         * @throws IllegalArgumentException unless it is from 100 milliseconds to an hour
         */
        public Builder timeout(Duration timeout) {
            this.timeout = Checks.within("timeout", timeout, MIN_TIMEOUT, MAX_TIMEOUT);
            return this;
        }

        /**
         * Sets whether to accept a database that can lose acknowledged writes in a crash. The default is false. A call
         * whose record is lost runs again when it is retried.
         */
        public Builder allowLoss(boolean allowLoss) {
            this.allowLoss = allowLoss;
            return this;
        }

        /**
         * Sets whether to accept a database whose durability settings Semel cannot read. The default is false. This
         * does not allow a database whose settings show that it can lose writes.
         */
        public Builder assumeDurable(boolean assumeDurable) {
            this.assumeDurable = assumeDurable;
            return this;
        }

        /** For tests: uses a dialect that is not registered. */
        Builder dialect(SqlDialect dialect) {
            detect = connection -> dialect;
            return this;
        }

        Builder holdPolicy(WorkerConnection.HoldPolicy holdPolicy) {
            this.holdPolicy = holdPolicy;
            return this;
        }

        /**
         * Connects, detects the dialect, checks or creates the tables, and writes a trial record.
         *
         * @throws StoreException if the database cannot be reached within a minute or is not supported, writable and durable,
         *     or the tables are missing and cannot be created, or belong to a newer version of Semel
         */
        public JdbcStore build() {
            return new JdbcStore(this);
        }
    }
}

package dev.semel.jdbc.internal.store;

import dev.semel.internal.Causes;
import dev.semel.internal.DaemonThreads;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RowByRowProtocol;
import dev.semel.jdbc.internal.dialect.UnsupportedProducts;
import dev.semel.jdbc.internal.dialect.mysql.MysqlCapabilities;
import dev.semel.jdbc.internal.dialect.mysql.MysqlProtocol;
import dev.semel.jdbc.internal.dialect.postgresql.PostgresDurability;
import dev.semel.jdbc.internal.dialect.postgresql.PostgresProtocol;
import dev.semel.jdbc.internal.dialect.sqlite.SqliteProtocol;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.sql.ConnectionPools;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Finds out which database a data source leads to, and sees to it that this version's tables are there. */
public final class Startup {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** "No such table", on PostgreSQL, MySQL and MariaDB, and three ways on H2. */
    private static final Set<String> NO_TABLE = Set.of("42P01", "42S02", "42S03", "42S04");

    /** "It already exists", which IF NOT EXISTS does not prevent while another node is creating it. */
    private static final Set<String> EXISTS = Set.of("42P07", "42710", "42S01", "42S11");

    private static final List<String> PROBES = List.of(
            "SELECT {record} FROM {p}records r WHERE 1 = 0",
            "SELECT name, holder, token, mark, deadline FROM {p}leases WHERE 1 = 0",
            "SELECT name, total FROM {p}counters WHERE 1 = 0");

    private static final Object H2_TURN = new Object();

    /** Enough to get past a pool's worth of connections to a server that has stopped being the primary. */
    private static final int MAX_WRONG_SERVERS = 32;

    /** What was found. The pool has a spare if it can give the application a connection while the store holds one. */
    public record Result(Tables tables, BatchProtocol protocol, Durability durability, boolean poolHasSpare) {}

    private final DataSource dataSource;
    private final String prefix;
    private final boolean createSchema;
    private final String description;

    /** The description is what errors call the database. */
    public Startup(DataSource dataSource, String prefix, boolean createSchema, String description) {
        this.dataSource = dataSource;
        this.prefix = prefix;
        this.createSchema = createSchema;
        this.description = description;
    }

    /** Checks or creates some tables. It is run again if it loses a race with another node. */
    public interface Opening<T> {
        T open(Connection connection, Tables tables) throws SQLException;
    }

    public Result run(LossPolicy policy) {
        return run((connection, tables) -> open(connection, tables, Durability.of(tables, policy)));
    }

    /** Works on another thread, which bounds the wait and keeps clear of any transaction bound to this one. */
    public <T> T run(Opening<T> opening) {
        FutureTask<T> work = new FutureTask<>(() -> openDespiteRaces(opening));
        DaemonThreads.create("semel-jdbc-startup", work).start();
        try {
            return work.get(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            Throwable cause = Causes.causeOrSelf(e);
            throw SqlFailure.REFUSED.report("Could not open " + description, cause);
        } catch (TimeoutException e) {
            throw new StoreException(Kind.NOT_APPLIED, "Could not open " + description + ": it does not answer");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(Kind.NOT_APPLIED, "Interrupted while opening " + description, e);
        } finally {
            work.cancel(true);
        }
    }

    private <T> T openDespiteRaces(Opening<T> opening) throws SQLException, InterruptedException {
        long start = System.nanoTime();
        Dialect dialect = null;
        int wrongServers = 0;
        while (true) {
            try (Session session = Session.open(dataSource, Dialect::of, PATIENCE, connection -> () -> {})) {
                dialect = Dialect.of(session.connection());
                Tables tables = new Tables(dialect, prefix);
                return session.run(dialect, connection -> openInTurn(opening, connection, tables));
            } catch (SQLException e) {
                boolean worthAnotherTry =
                        SqlFailure.isWrongServer(e) ? ++wrongServers < MAX_WRONG_SERVERS : lostRace(dialect, e);
                if (!worthAnotherTry || System.nanoTime() - start > PATIENCE.toNanos()) {
                    throw e;
                }
            }
            Thread.sleep(ThreadLocalRandom.current().nextLong(10, 100));
        }
    }

    /** H2 fails internally when two sessions create one index at once, so a process's stores take turns there. */
    private static <T> T openInTurn(Opening<T> opening, Connection connection, Tables tables) throws SQLException {
        if (tables.dialect() != Dialect.H2) {
            return opening.open(connection, tables);
        }
        synchronized (H2_TURN) {
            return opening.open(connection, tables);
        }
    }

    public static boolean lostRace(@Nullable Dialect dialect, SQLException e) {
        if (dialect == null) {
            // SQLite alone can lose a race in the act of connecting, which may switch the file to its write-ahead log.
            return String.valueOf(e.getMessage()).contains("SQLITE_BUSY");
        }
        SqlFailure fault = SqlFailure.of(dialect, e);
        return fault == SqlFailure.RACED
                || fault == SqlFailure.BLOCKED
                || EXISTS.contains(String.valueOf(e.getSQLState()));
    }

    private Result open(Connection connection, Tables tables, Durability durability) throws SQLException {
        ConnectionSettings.checkPool(dataSource);
        UnsupportedProducts.refuse(connection, tables.dialect());
        ConnectionSettings.check(connection, tables.dialect());
        durability.checkServer(connection);
        int version = version(connection, tables.sql("{p}version"));
        if (version > Schema.VERSION) {
            throw new SQLException("its " + prefix + "* tables have schema version " + version
                    + ", and this release of Semel knows only version " + Schema.VERSION + ". Upgrade Semel");
        }
        if (version < Schema.VERSION || lacksSlots(connection, tables)) {
            create(connection, tables);
        }
        for (String probe : PROBES) {
            Sql.execute(connection, tables.sql(probe));
        }
        BatchProtocol protocol = switch (tables.dialect()) {
            case SQLITE -> new SqliteProtocol(tables);
            case POSTGRESQL -> new PostgresProtocol(tables, (PostgresDurability) durability);
            case MYSQL, MARIADB -> new MysqlProtocol(tables, MysqlCapabilities.probe(connection, tables.dialect()));
            case H2 -> new RowByRowProtocol(tables);
        };
        durability.checkTables(connection);
        new TrialRecord(connection, tables, protocol).run();
        return new Result(tables, protocol, durability, ConnectionPools.hasSpare(dataSource, connection));
    }

    /** The schema's version, or 0 if it is missing or half made. */
    public static int version(Connection connection, String table) throws SQLException {
        try {
            return number(connection, "SELECT max(version) FROM " + table);
        } catch (SQLException e) {
            if (NO_TABLE.contains(String.valueOf(e.getSQLState()))
                    || String.valueOf(e.getMessage()).contains("no such table")) {
                return 0;
            }
            throw e;
        }
    }

    /** A script that empties every table takes the slots too, and a key without its slot could never be claimed. */
    private static boolean lacksSlots(Connection connection, Tables tables) throws SQLException {
        return (tables.dialect() == Dialect.MYSQL || tables.dialect() == Dialect.MARIADB)
                && number(connection, tables.sql("SELECT count(*) FROM {p}slots")) < Tables.SLOTS;
    }

    private static int number(Connection connection, String query) throws SQLException {
        return Sql.query(connection, query, row -> row.getInt(1)).get(0);
    }

    private void create(Connection connection, Tables tables) throws SQLException {
        String advice = "Run the script that JdbcStore.schema returns, or that `semel schema --dialect "
                + tables.dialect().name().toLowerCase(Locale.ROOT) + "` prints";
        if (!createSchema) {
            throw new SQLException(
                    "its " + prefix + "* tables are missing or incomplete, and creating them is turned off. " + advice);
        }
        try {
            for (String statement : Schema.statements(tables)) {
                Sql.execute(connection, statement);
            }
        } catch (SQLException e) {
            if (lostRace(tables.dialect(), e)) {
                throw e;
            }
            String refusal = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw new SQLException("its " + prefix + "* tables could not be created (" + refusal + "). " + advice, e);
        }
    }
}

package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestWorker;
import dev.semel.jdbc.internal.batch.StoreRequest.Purpose;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.LeaseStore;
import dev.semel.store.Page;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Named leases, the same in every dialect. Each change is one conditional statement that commits by itself, so a frozen
 * node holds no row lock that would block the next holder. Acquisitions that wait together share a statement, and so do releases.
 */
public final class SqlLeases implements LeaseStore {
    private record Held(String name, long holder) {}

    private record Acquisition(Held held, Duration term) {}

    private record Row(String name, @Nullable Long holder, Grant grant) {
        static Row read(ResultSet row) throws SQLException {
            long holder = row.getLong(2);
            Long holderOrNull = row.wasNull() ? null : holder;
            return new Row(
                    StoredNames.decode(row.getBytes(1)), holderOrNull, new Grant(row.getLong(3), row.getLong(4)));
        }

        Optional<Grant> grantOf(long caller) {
            return holder != null && holder == caller ? Optional.of(grant) : Optional.empty();
        }
    }

    // <holder> is the holder that the statement has for the row's name.
    // The token comes before the holder, because some databases assign from left to right.
    private static final String TAKE = """
            UPDATE {p}leases
            SET token = CASE WHEN holder = <holder> THEN token ELSE token + 1 END, holder = <holder>, deadline = {now} + ?
            WHERE name IN (<names>) AND (holder IS NULL OR holder = <holder> OR deadline <= {now})
            """;
    private static final String READ = "SELECT name, holder, token, mark FROM {p}leases WHERE name IN (<names>)";
    private static final String RELEASE =
            "UPDATE {p}leases SET holder = NULL WHERE name IN (<names>) AND holder = <holder>";
    private static final String CREATE =
            "INSERT INTO {p}leases (name, holder, token, mark, deadline) VALUES (?, ?, 1, 0, {now} + ?)";
    private static final String RENEW = """
            UPDATE {p}leases SET deadline = {now} + ?, mark = CASE WHEN mark < ? THEN ? ELSE mark END
            WHERE name = ? AND holder = ? AND token = ?
            """;
    private static final String LIST = """
            SELECT name, token, mark, CASE WHEN holder IS NOT NULL AND deadline > {now} THEN 1 ELSE 0 END
            FROM {p}leases WHERE name > ? ORDER BY name {limit:?}
            """;
    private static final String RAISE = """
            UPDATE {p}leases
            SET token = CASE WHEN token < ? THEN ? ELSE token END, mark = CASE WHEN mark < ? THEN ? ELSE mark END
            WHERE name = ?
            """;
    private static final String CREATE_FREE = "INSERT INTO {p}leases (name, token, mark, deadline) VALUES (?, ?, ?, 0)";

    private final Tables tables;
    private final BatchProtocol protocol;
    private final RequestWorker worker;
    private final SharedWrites<Acquisition, Optional<Grant>> acquisitions;
    private final SharedWrites<Held, Boolean> releases;

    public SqlLeases(Tables tables, BatchProtocol protocol, RequestWorker worker) {
        this.tables = tables;
        this.protocol = protocol;
        this.worker = worker;
        acquisitions = new SharedWrites<>(worker, Purpose.START, new Acquiring());
        releases = new SharedWrites<>(worker, Purpose.FOLLOW_UP, new Releasing());
    }

    @Override
    public CompletionStage<Optional<Grant>> acquire(String name, long holder, Duration term) {
        return acquisitions.submit(new Acquisition(new Held(name, holder), term));
    }

    @Override
    public CompletionStage<Boolean> renew(String name, long holder, long token, Duration term, long mark) {
        return worker.submit(Purpose.FOLLOW_UP, connection -> {
            byte[] key = StoredNames.encode(name);
            // A driver that counts only changed rows does not count a second renewal within one millisecond.
            boolean renewed =
                    protocol.update(connection, tables.sql(RENEW), term.toMillis(), mark, mark, key, holder, token) > 0
                            || rowOf(connection, name)
                                    .flatMap(row -> row.grantOf(holder))
                                    .filter(held -> held.token() == token)
                                    .isPresent();
            worker.heldConnection().leaseStarted(new Held(name, holder), renewed ? term : Duration.ZERO);
            return renewed;
        });
    }

    @Override
    public CompletionStage<Void> release(String name, long holder) {
        return releases.submit(new Held(name, holder)).thenAccept(sent -> {});
    }

    @Override
    public CompletionStage<Page<Lease>> list(@Nullable String cursor, int limit) {
        Sql.Row<Lease> reader = row ->
                new Lease(StoredNames.decode(row.getBytes(1)), row.getLong(2), row.getLong(3), row.getInt(4) == 1);
        return worker.submit(
                Purpose.READ,
                connection -> SqlPages.byName(connection, tables.sql(LIST), cursor, limit, reader, Lease::name));
    }

    @Override
    public CompletionStage<Void> raise(String name, long token, long mark) {
        return worker.submit(Purpose.START, connection -> {
                    byte[] key = StoredNames.encode(name);
                    // If another node inserts first, the duplicate key makes the worker try this operation again.
                    return rowOf(connection, name).isPresent()
                            ? protocol.update(connection, tables.sql(RAISE), token, token, mark, mark, key)
                            : protocol.update(connection, tables.sql(CREATE_FREE), key, token, Math.max(0, mark));
                })
                .thenAccept(count -> {});
    }

    private Optional<Row> rowOf(Connection connection, String name) throws SQLException {
        return Sql.first(
                connection, tables.sql(READ.replace("<names>", "?")), Row::read, (Object) StoredNames.encode(name));
    }

    private static Object[] values(List<?>... parts) {
        return Stream.of(parts).flatMap(List::stream).toArray();
    }

    /** Two holders of one name cannot be in one statement, and a bad name must fail only its own call. */
    private static boolean canShareStatement(Held one, Held other) {
        return !one.name().equals(other.name()) && StoredNames.isValid(one.name()) && StoredNames.isValid(other.name());
    }

    /** The rows of one statement. The last is repeated up to a power of two, so that there are few statements to prepare. */
    private record Targets(List<Object> names, List<Object> holdersByName) {
        static Targets of(List<Held> leases) throws SQLException {
            Targets targets = new Targets(new ArrayList<>(), new ArrayList<>());
            for (int i = 0; i < Integer.highestOneBit(2 * leases.size() - 1); i++) {
                Held held = leases.get(Math.min(i, leases.size() - 1));
                byte[] name = StoredNames.encode(held.name());
                targets.names.add(name);
                Collections.addAll(targets.holdersByName, name, held.holder());
            }
            return targets;
        }

        String fill(String template) {
            String holder = "CASE name" + " WHEN ? THEN ?".repeat(names.size()) + " ELSE holder END";
            return template.replace("<holder>", holder).replace("<names>", Sql.repeat("?", names.size()));
        }
    }

    private final class Acquiring implements SharedWrites.Statements<Acquisition, Optional<Grant>> {
        @Override
        public boolean canShare(Acquisition one, Acquisition other) {
            return one.term().equals(other.term()) && canShareStatement(one.held(), other.held());
        }

        /** Leaves out the names that have no row yet. */
        @Override
        public Map<Acquisition, Optional<Grant>> together(Connection connection, List<Acquisition> wanted)
                throws SQLException {
            Targets targets = Targets.of(wanted.stream().map(Acquisition::held).toList());
            List<Object> holders = targets.holdersByName();
            List<Long> term = List.of(wanted.get(0).term().toMillis());
            Map<String, Row> rows = new HashMap<>();
            protocol.updateAndQuery(
                            connection,
                            tables.sql(targets.fill(TAKE)),
                            values(holders, holders, term, targets.names(), holders),
                            tables.sql(targets.fill(READ)),
                            Row::read,
                            values(targets.names()))
                    .forEach(row -> rows.put(row.name(), row));
            Map<Acquisition, Optional<Grant>> answers = new HashMap<>();
            for (Acquisition acquisition : wanted) {
                Row row = rows.get(acquisition.held().name());
                if (row != null) {
                    answers.put(
                            acquisition,
                            tracked(acquisition, row.grantOf(acquisition.held().holder())));
                }
            }
            return answers;
        }

        @Override
        public Optional<Grant> alone(Connection connection, Acquisition wanted) throws SQLException {
            Map<Acquisition, Optional<Grant>> answers = together(connection, List.of(wanted));
            if (answers.containsKey(wanted)) {
                return answers.get(wanted);
            }
            // If another node inserts first, the duplicate key makes the worker try this operation again.
            byte[] name = StoredNames.encode(wanted.held().name());
            protocol.update(
                    connection,
                    tables.sql(CREATE),
                    name,
                    wanted.held().holder(),
                    wanted.term().toMillis());
            return tracked(wanted, Optional.of(new Grant(1, 0)));
        }

        private Optional<Grant> tracked(Acquisition acquisition, Optional<Grant> granted) {
            if (granted.isPresent()) {
                worker.heldConnection().leaseStarted(acquisition.held(), acquisition.term());
            }
            return granted;
        }
    }

    private final class Releasing implements SharedWrites.Statements<Held, Boolean> {
        @Override
        public boolean canShare(Held one, Held other) {
            return canShareStatement(one, other);
        }

        @Override
        public Map<Held, Boolean> together(Connection connection, List<Held> leases) throws SQLException {
            leases.forEach(worker.heldConnection()::leaseEnded);
            Targets targets = Targets.of(leases);
            protocol.update(
                    connection, tables.sql(targets.fill(RELEASE)), values(targets.names(), targets.holdersByName()));
            return leases.stream().collect(Collectors.toMap(held -> held, held -> true));
        }

        @Override
        public Boolean alone(Connection connection, Held lease) throws SQLException {
            together(connection, List.of(lease));
            return true;
        }
    }
}

package dev.semel.jdbc.internal.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.StoreNamespaces;
import dev.semel.internal.Text;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Sql;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an outbox to one namespace. A row does not say whose it is, so a relay would send another application's
 * messages to its own broker. Thread-safe.
 */
final class NamespaceCheck {
    private static final String DEFAULT_NAMESPACE = "default";
    private static final String NAME_IT = "Name it with Outbox.create(store, namespace)";

    private final JdbcStore store;
    private final String table;
    private final OutboxBinding binding;
    private volatile boolean admitted;
    private volatile @Nullable String claimedFor;

    NamespaceCheck(JdbcStore store) {
        this.store = store;
        table = store.tables().sql("{p}outbox");
        binding = new OutboxBinding(store.tables(), "namespace");
    }

    /** The namespace of the Semels on the store, if there are any and they agree. */
    Optional<String> namespaceOfStore() {
        Set<String> namespaces = StoreNamespaces.of(store);
        return namespaces.size() == 1 ? namespaces.stream().findFirst() : Optional.empty();
    }

    boolean isClaimedFor(String namespace) {
        return namespace.equals(claimedFor);
    }

    /**
     * Takes the outbox for the namespace, if it is nobody's. The connection must commit each statement.
     *
     * @return the refusal, if it is another's
     */
    Optional<String> claim(Connection connection, String namespace) throws SQLException {
        if (!binding.isSet(connection)) {
            Optional<String> other = otherThan(namespace, relayedBy(connection));
            if (other.isPresent()) {
                return other.map(owner -> refusal(owner, namespace));
            }
            binding.setIfAbsent(connection, namespace);
        }
        Optional<String> other = binding.otherThan(connection, namespace);
        if (other.isEmpty()) {
            admitted = true;
            claimedFor = namespace;
        }
        return other.map(owner -> refusal(owner, namespace));
    }

    /** For a writer whose namespace was not known when it opened the outbox. It only reads, in its transaction. */
    void checkWriter(Connection connection) throws SQLException {
        if (admitted) {
            return;
        }
        Set<String> ofStore = StoreNamespaces.of(store);
        boolean claimed = binding.isSet(connection);
        List<String> relays = claimed ? List.of() : relayedBy(connection);
        // The namespaces of one store object are one application's, so any of them may own its outbox.
        String refusal = null;
        for (String namespace : ofStore.isEmpty() ? Set.of(DEFAULT_NAMESPACE) : ofStore) {
            Optional<String> other = claimed ? binding.otherThan(connection, namespace) : otherThan(namespace, relays);
            refusal = other.map(owner -> refusal(owner, namespace)).orElse(null);
            if (refusal == null) {
                break;
            }
        }
        if (refusal != null) {
            throw new IllegalStateException(
                    refusal + (ofStore.isEmpty() ? ". If its namespace is wrong: " + NAME_IT : ""));
        }
        admitted = claimed || !relays.isEmpty();
    }

    /** Relays of release 0.1.0 claim nothing, but each leaves its lock behind, and that names its namespace. */
    private List<String> relayedBy(Connection connection) throws SQLException {
        String ending = ":" + OutboxRelay.lockName(table);
        Pattern lock = Pattern.compile("lock:\\d+:(.*)" + Pattern.quote(ending), Pattern.DOTALL);
        boolean sqlite = store.dialect() == Dialect.SQLITE;
        String select = "SELECT name FROM {p}leases WHERE " + (sqlite ? "CAST(name AS TEXT)" : "name") + " LIKE ?";
        Object like = sqlite ? "%" + ending : ("%" + ending).getBytes(UTF_8);
        return Sql.query(connection, store.tables().sql(select), row -> new String(row.getBytes(1), UTF_8), like)
                .stream()
                .map(lock::matcher)
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .toList();
    }

    private static Optional<String> otherThan(String namespace, List<String> relays) {
        return relays.contains(namespace) ? Optional.empty() : relays.stream().findFirst();
    }

    private String refusal(String owner, String namespace) {
        return table + " belongs to the namespace " + Text.quote(owner) + ", whose relay sends all that is in it to its"
                + " own broker. Give the application in the namespace " + Text.quote(namespace) + " a table prefix of"
                + " its own, with JdbcStore.Builder.tablePrefix or semel.jdbc.table-prefix";
    }
}

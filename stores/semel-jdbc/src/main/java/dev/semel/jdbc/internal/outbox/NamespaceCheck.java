package dev.semel.jdbc.internal.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.StoreNamespaces;
import dev.semel.internal.Text;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks that only one namespace uses an outbox. A row does not name its namespace, so a relay would send another
 * application's messages to its own broker. Thread-safe.
 */
final class NamespaceCheck {
    private static final String DEFAULT_NAMESPACE = "default";

    private final JdbcStore store;
    private final OutboxSql statements;
    private final String table;
    private final OutboxBinding binding;
    private volatile boolean writerAllowed;
    private volatile @Nullable String claimedFor;

    NamespaceCheck(JdbcStore store, Tables tables, OutboxSql statements) {
        this.store = store;
        this.statements = statements;
        table = tables.sql("{p}outbox");
        binding = new OutboxBinding(tables, "namespace");
    }

    static String relayLockName(String table) {
        return "relay:" + table;
    }

    /** Returns the namespace of the Semels on the store, if there are any and they agree. */
    Optional<String> namespaceOfStore() {
        Set<String> namespaces = StoreNamespaces.of(store);
        return namespaces.size() == 1 ? namespaces.stream().findFirst() : Optional.empty();
    }

    boolean isClaimedFor(String namespace) {
        return namespace.equals(claimedFor);
    }

    /**
     * Claims the outbox for the namespace, if it has no owner. The connection must be in auto-commit mode.
     *
     * @return an error message, if another namespace owns it
     */
    Optional<String> claim(Connection connection, String namespace) throws SQLException {
        if (!binding.isSet(connection)) {
            Optional<String> other = otherOwner(namespace, relayNamespaces(connection));
            if (other.isPresent()) {
                return other.map(owner -> refusal(owner, namespace));
            }
            binding.setIfAbsent(connection, namespace);
        }
        Optional<String> other = binding.valueIfNot(connection, namespace);
        if (other.isEmpty()) {
            writerAllowed = true;
            claimedFor = namespace;
        }
        return other.map(owner -> refusal(owner, namespace));
    }

    /** Checks a writer whose namespace was unknown when it opened the outbox. Only reads, in the writer's transaction. */
    void checkWriter(Connection connection) throws SQLException {
        if (writerAllowed) {
            return;
        }
        Set<String> ofStore = StoreNamespaces.of(store);
        boolean claimed = binding.isSet(connection);
        List<String> relays = claimed ? List.of() : relayNamespaces(connection);
        // The namespaces of one store object belong to one application, so any of them may own its outbox.
        String refusal = null;
        for (String namespace : ofStore.isEmpty() ? Set.of(DEFAULT_NAMESPACE) : ofStore) {
            Optional<String> other =
                    claimed ? binding.valueIfNot(connection, namespace) : otherOwner(namespace, relays);
            refusal = other.map(owner -> refusal(owner, namespace)).orElse(null);
            if (refusal == null) {
                break;
            }
        }
        if (refusal != null) {
            throw new IllegalStateException(refusal
                    + (ofStore.isEmpty()
                            ? ". If that is not its namespace, name the right one with Outbox.create(store, namespace)"
                            : ""));
        }
        writerAllowed = claimed || !relays.isEmpty();
    }

    /** Finds the namespaces in the names of relay locks, because relays of release 0.1.0 do not claim the outbox. */
    private List<String> relayNamespaces(Connection connection) throws SQLException {
        String ending = ":" + relayLockName(table);
        Pattern lock = Pattern.compile("lock:\\d+:(.*)" + Pattern.quote(ending), Pattern.DOTALL);
        return statements.leaseNamesLike(connection, "%" + ending).stream()
                .map(name -> new String(name, UTF_8))
                .map(lock::matcher)
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .toList();
    }

    private static Optional<String> otherOwner(String namespace, List<String> relays) {
        return relays.contains(namespace) ? Optional.empty() : relays.stream().findFirst();
    }

    private String refusal(String owner, String namespace) {
        return table + " belongs to the namespace " + Text.quote(owner) + ", whose relay sends all its messages to its"
                + " own broker. Give the application in the namespace " + Text.quote(namespace) + " a table prefix of"
                + " its own, with JdbcStore.Builder.tablePrefix or semel.jdbc.table-prefix";
    }
}

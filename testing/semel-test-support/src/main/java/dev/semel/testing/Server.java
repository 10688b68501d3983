package dev.semel.testing;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.opentest4j.TestAbortedException;

/**
 * The servers that {@code scripts/servers} starts. Asking for one that is absent skips the test, or fails it in CI.
 *
 * <p>Tests share these servers, so each keeps to a {@linkplain #freshDatabase() database} or a key prefix of its own,
 * and changes no global setting. A test that stops or reconfigures a server starts a {@link PrivateServer}.
 */
public enum Server {
    POSTGRESQL,
    /** PgBouncer in transaction mode, in front of {@link #POSTGRESQL}. */
    PGBOUNCER,
    MYSQL,
    MARIADB,
    REDIS,
    /** Redis 6.2, which is too old for Semel. */
    REDIS6,
    VALKEY,
    /** One node of a cluster of three primaries. */
    REDIS_CLUSTER;

    private static final Set<Server> REPORTED_ABSENT = ConcurrentHashMap.newKeySet();

    /** Surefire sends {@code System.err} to a file, but shows what is written to the process's own stream. */
    private static final PrintStream CONSOLE =
            new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);

    /** Where the shared server listens. */
    public Endpoint endpoint() {
        try {
            return endpointIn(System.getenv());
        } catch (TestAbortedException absent) {
            if (REPORTED_ABSENT.add(this)) {
                CONSOLE.println("[WARNING] " + absent.getMessage());
            }
            throw absent;
        }
    }

    Endpoint endpointIn(Map<String, String> environment) {
        String variable = "SEMEL_TEST_" + name();
        String url = environment.getOrDefault(variable, "");
        if (!url.isBlank()) {
            return new Endpoint(this, URI.create(url));
        }
        String ci = environment.getOrDefault("CI", "");
        if (!ci.isEmpty() && !ci.equals("false")) {
            throw new AssertionError(variable + " is not set, and CI may leave out no store. Run scripts/test.");
        }
        throw new TestAbortedException(
                "Leaving out the tests on " + this + ": " + variable + " is not set. scripts/test runs them.");
    }

    /** The JDBC URL of the shared database, with user and password. */
    public String jdbcUrl() {
        return endpoint().jdbcUrl();
    }

    /** The URL that {@code --store} takes. */
    public String storeUrl() {
        return endpoint().storeUrl();
    }

    public String host() {
        return endpoint().host();
    }

    public int port() {
        return endpoint().port();
    }

    /** Creates an empty database on this SQL server. Closing it drops it. */
    public Database freshDatabase() {
        return Database.createOn(endpoint());
    }
}

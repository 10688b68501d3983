package dev.semel.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A server that one test has to itself, to kill, freeze and restart on the same port and data. It is set up like the
 * shared {@link Server} of its kind, and the test is skipped when that one is absent.
 */
public final class PrivateServer implements AutoCloseable {
    private static final Pattern READY =
            Pattern.compile("ready (to accept|for) (read-only )?connections|Sentinel ID is", Pattern.CASE_INSENSITIVE);

    private final Endpoint endpoint;
    private final Path directory;
    private final List<String> arguments;
    private Child process;

    private PrivateServer(Server kind, int port, List<String> configuration, List<String> arguments) {
        this(kind, port, Directories.temporary("semel-server-"), configuration, arguments);
    }

    private PrivateServer(Server kind, int port, Path directory, List<String> configuration, List<String> arguments) {
        if (kind == Server.PGBOUNCER || kind == Server.REDIS_CLUSTER) {
            throw new IllegalArgumentException(kind + " is more than one process; start its parts instead");
        }
        this.endpoint = kind.endpoint().via(port);
        this.arguments = arguments;
        this.directory = directory;
        try {
            Files.write(directory.resolve("server.conf"), configuration);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.process = launch(endpoint, directory, arguments);
    }

    /**
     * Starts a server with no data, and waits until it is ready.
     *
     * @param arguments for the server's program; they override the defaults, as in {@code "--appendonly", "no"}
     */
    public static PrivateServer start(Server kind, String... arguments) {
        return startOn(Ports.free(), kind, arguments);
    }

    /** For arguments that name the port, as in {@code "--port", "0", "--tls-port", port}. */
    public static PrivateServer startOn(int port, Server kind, String... arguments) {
        return new PrivateServer(kind, port, List.of(), List.of(arguments));
    }

    /** Starts a Redis Sentinel from lines such as {@code sentinel monitor main 127.0.0.1 6379 1}. */
    public static PrivateServer sentinel(String... configuration) {
        return new PrivateServer(Server.REDIS, Ports.free(), List.of(configuration), List.of("--sentinel"));
    }

    /**
     * Starts a streaming standby of this PostgreSQL server. It is synchronous if {@code synchronous_standby_names} says
     * so.
     */
    public PrivateServer startStandby() {
        Path copy = Directories.temporary("semel-standby-");
        ProcessBuilder command =
                new ProcessBuilder(script().toString(), "copy", copy.toString(), String.valueOf(port()));
        try (Child backup = Child.start("pg_basebackup", command)) {
            if (backup.awaitExit() != 0) {
                throw new IllegalStateException("Could not copy " + endpoint + ": " + backup.lines());
            }
        }
        return new PrivateServer(Server.POSTGRESQL, Ports.free(), copy, List.of(), List.of());
    }

    /** Makes this PostgreSQL standby a primary, on a new timeline, whose commits wait for no standby. */
    public void promote() {
        execute("ALTER SYSTEM RESET synchronous_standby_names", "SELECT pg_reload_conf()", "SELECT pg_promote()");
    }

    /** Runs statements on this SQL server, each in a transaction of its own. */
    public void execute(String... statements) {
        try (Connection connection = endpoint.connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public int port() {
        return endpoint.port();
    }

    /** The current process, to pause it or to wait for a line of its log. */
    public Child process() {
        return process;
    }

    /** {@code kill -9}. */
    public void kill() {
        if (endpoint.server() == Server.POSTGRESQL && process.isAlive()) {
            // Frozen, it cannot fork a backend that the kill would miss and that would block the restart.
            process.signal("STOP");
        }
        process.kill();
    }

    /** Shuts down cleanly, without waiting for clients to leave. */
    public void stop() {
        process.signal(endpoint.server() == Server.POSTGRESQL ? "INT" : "TERM");
        process.awaitExit();
    }

    /** Starts the server again on its port and data, after killing it if it still runs, and waits until it is ready. */
    public void restart() {
        restartWith();
    }

    /** As {@link #restart}, with more arguments for this start only. */
    public void restartWith(String... more) {
        kill();
        process = launch(
                endpoint,
                directory,
                Stream.concat(arguments.stream(), Stream.of(more)).toList());
    }

    /** Ends the server and deletes its data. */
    @Override
    public void close() {
        if (endpoint.server() == Server.POSTGRESQL && process.isAlive()) {
            // SIGKILL would leave its shared memory behind.
            process.resume();
            process.signal("QUIT");
            process.awaitExit();
        }
        process.close();
        Directories.delete(directory);
    }

    private static Child launch(Endpoint endpoint, Path directory, List<String> arguments) {
        String kind = endpoint.server().name().toLowerCase(Locale.ROOT);
        List<String> command = new ArrayList<>(
                List.of(script().toString(), "run", kind, directory.toString(), String.valueOf(endpoint.port())));
        command.addAll(arguments);
        Child child = Child.start(endpoint.toString(), new ProcessBuilder(command));
        child.awaitLine("that it is ready", READY.asPredicate());
        return child;
    }

    private static Path script() {
        Path start = Path.of("").toAbsolutePath();
        for (Path directory = start; directory != null; directory = directory.getParent()) {
            Path script = directory.resolve("scripts/servers");
            if (Files.exists(script)) {
                return script;
            }
        }
        throw new IllegalStateException("No scripts/servers above " + start + "; run the tests inside the checkout");
    }
}

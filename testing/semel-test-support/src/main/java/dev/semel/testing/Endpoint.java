package dev.semel.testing;

import java.net.URI;
import java.net.URISyntaxException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Where a server listens and how to log in, in the forms that drivers and the command line take. */
public sealed class Endpoint permits Database {
    private final Server server;
    private final URI url;

    Endpoint(Server server, URI url) {
        this.server = server;
        this.url = url;
    }

    Endpoint(Endpoint other) {
        this(other.server, other.url);
    }

    public Server server() {
        return server;
    }

    public String host() {
        return url.getHost();
    }

    public int port() {
        return url.getPort();
    }

    /** The URL that {@code --store} takes, such as {@code postgresql://user:password@host:port/db}. */
    public String storeUrl() {
        return url.toString();
    }

    /**
     * The JDBC URL, with user and password; append options with {@code &}. TLS is off, so a relay can read the traffic.
     */
    public String jdbcUrl() {
        String options = switch (server) {
            case POSTGRESQL -> "&sslmode=disable";
            // Before 1.21, PgBouncer loses track of named statements in transaction mode.
            case PGBOUNCER -> "&sslmode=disable&prepareThreshold=0";
            case MYSQL -> "&sslMode=DISABLED&allowPublicKeyRetrieval=true";
            case MARIADB -> "";
            case REDIS, REDIS6, VALKEY, REDIS_CLUSTER ->
                throw new IllegalStateException(server + " has no JDBC URL; use storeUrl()");
        };
        return "jdbc:%s://%s:%d%s?user=%s&password=%s%s"
                .formatted(url.getScheme(), host(), port(), url.getPath(), user(), password(), options);
    }

    /** The user on a SQL server, who may do anything there. */
    public String user() {
        return url.getUserInfo().split(":", 2)[0];
    }

    public String password() {
        return url.getUserInfo().split(":", 2)[1];
    }

    /** Opens a JDBC connection, outside any pool. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(jdbcUrl());
    }

    /** The same database and login on another loopback port, such as a relay's. */
    public Endpoint via(int port) {
        return with("127.0.0.1", port, url.getPath());
    }

    Endpoint database(String name) {
        return with(host(), port(), "/" + name);
    }

    private Endpoint with(String host, int port, String path) {
        try {
            return new Endpoint(server, new URI(url.getScheme(), url.getUserInfo(), host, port, path, null, null));
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e);
        }
    }

    @Override
    public String toString() {
        return server + " at " + host() + ":" + port() + url.getPath();
    }
}

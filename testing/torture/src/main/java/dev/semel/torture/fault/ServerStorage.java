package dev.semel.torture.fault;

import dev.semel.testing.Endpoint;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.harness.StoreKind;
import dev.semel.torture.harness.Workspace;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A database server of the run's own, with durable commits. Each node reaches it through a relay. */
final class ServerStorage implements Storage {
    private final StoreKind kind;
    private final Workspace workspace;
    private final PrivateServer server;
    private final List<StoreLink> links = new ArrayList<>();

    ServerStorage(StoreKind kind, Workspace workspace) {
        this.kind = kind;
        this.workspace = workspace;
        this.server = PrivateServer.start(Server.valueOf(kind.name()), arguments(kind));
        for (int node = 0; node < Plan.NODES; node++) {
            links.add(new StoreLink(node, Relay.to("127.0.0.1", server.port())));
        }
    }

    /** Frequent checkpoints keep PostgreSQL's recovery short, and a run's records must fit InnoDB's buffer. */
    private static String[] arguments(StoreKind kind) {
        return switch (kind) {
            case POSTGRESQL -> new String[] {"-c", "max_wal_size=64MB"};
            case MYSQL, MARIADB -> new String[] {"--innodb-buffer-pool-size=256M"};
            default -> new String[0];
        };
    }

    @Override
    public String urlFor(int node) {
        // The store takes another path on MySQL without multi-statements, so one node goes without.
        return url(server.endpoint().via(links.get(node).relay().port()), node != 1);
    }

    @Override
    public String directUrl() {
        return url(server.endpoint(), true);
    }

    private String url(Endpoint endpoint, boolean multiStatements) {
        return switch (kind) {
            case REDIS -> endpoint.storeUrl();

            case MYSQL -> endpoint.jdbcUrl() + "&useLocalSessionState=true&allowMultiQueries=" + multiStatements;
            default -> endpoint.jdbcUrl();
        };
    }

    @Override
    public Connection connect() throws SQLException {
        return server.endpoint().connect();
    }

    @Override
    public List<FaultTarget> targets() {
        List<FaultTarget> targets = new ArrayList<>(links);
        targets.add(this);
        return targets;
    }

    @Override
    public List<Fault> faults() {
        return List.of(Fault.STORE_RESTART);
    }

    @Override
    public Duration faultInterval() {
        return Duration.ofSeconds(14);
    }

    @Override
    public boolean inject(Fault fault, SplittableRandom random) {
        requireAlive();
        server.kill();
        workspace.log("store", server.process().lines());
        server.restart();
        return true;
    }

    @Override
    public void close() {
        links.forEach(link -> link.relay().close());
        try (server) {
            workspace.log("store", server.process().lines());
            requireAlive();
        }
    }

    private void requireAlive() {
        if (!server.process().isAlive()) {
            throw new IllegalStateException("The store died by itself");
        }
    }

    @Override
    public String toString() {
        return "store";
    }
}

package dev.semel.bench.redis;

import dev.semel.bench.Callers;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Workload;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** A private Redis with an append-only file, on which each contender has a database to itself. */
final class RedisServer implements AutoCloseable {

    private static final int FILLERS = 256;

    private final PrivateServer server;
    private final int callers;
    private final long stored;
    private final List<Client> clients = new ArrayList<>();
    private final List<Contender> contenders = new ArrayList<>();

    /** The file is never rewritten, because a rewrite would fall into the turn of one contender. */
    RedisServer(String fsync, int callers, long stored) {
        this.server = PrivateServer.start(
                Server.REDIS, "--appendonly", "yes", "--appendfsync", fsync, "--auto-aof-rewrite-percentage", "0");
        this.callers = callers;
        this.stored = stored;
    }

    /** Connects a contender by its database's URL, and lets it store its first records. */
    void addContender(String name, Function<String, Client> connect) throws Exception {
        Client client = connect.apply(url() + "/" + clients.size());
        dropExpiredKeys(clients.size());
        clients.add(client);
        fill(client);
        contenders.add(new Contender(name, new Callers(callers, () -> client.call(Workload.randomKey()))));
    }

    /** Fails unless each database then has a result for every call that was counted for its contender. */
    List<ContenderResult> run(Contest contest) throws Exception {
        List<ContenderResult> results = contest.run(contenders);
        try (RedisClient admin = RedisClient.create(url())) {
            String keyspace = admin.connect().sync().info("keyspace");
            for (int database = 0; database < results.size(); database++) {
                long expected = stored + results.get(database).totalOperations();
                if (!keyspace.matches("(?s).*db" + database + ":keys=\\d+,expires=" + expected + ",.*")) {
                    throw new IllegalStateException(
                            "Database " + database + " should have " + expected + " keys that expire: " + keyspace);
                }
            }
        }
        return results;
    }

    @Override
    public void close() {
        clients.forEach(Client::close);
        server.close();
    }

    /** Redis counts an expired key, such as that of a store's trial at start-up, until it is looked at. */
    private void dropExpiredKeys(int database) {
        try (RedisClient admin = RedisClient.create(url() + "/" + database)) {
            admin.connect().sync().scan();
        }
    }

    private void fill(Client client) throws Exception {
        AtomicLong left = new AtomicLong(stored);
        new Callers(FILLERS, () -> {
                    while (left.getAndDecrement() > 0) {
                        client.call(Workload.randomKey());
                    }
                })
                .run(Duration.ZERO);
    }

    private String url() {
        return "redis://127.0.0.1:" + server.port();
    }
}

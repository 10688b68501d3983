package dev.semel.bench.redis;

import dev.semel.bench.Callers;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Settings;
import dev.semel.bench.Workload;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** The contenders on one Redis, each with a database to itself. */
final class Databases implements AutoCloseable {

    private static final int FILLERS = 256;

    private record Database(String name, Client client, AtomicLong results) {
        Contender contender(int callers, String result) {
            return new Contender(name, new Callers(callers, () -> client.call(Workload.randomKey(), result)));
        }
    }

    private final RedisServer server;
    private final long stored;
    private final List<Database> databases = new ArrayList<>();

    Databases(RedisServer server, long stored) {
        this.server = server;
        this.stored = stored;
    }

    /** Connects a contender by its database's URL, and lets it store its first records if it takes part. */
    void add(String name, Settings settings, Function<String, Client> connect) throws Exception {
        String url = server.url() + "/" + databases.size();
        Client client = connect.apply(url);
        long records = settings.includesContender(name) ? stored : 0;
        databases.add(new Database(name, client, new AtomicLong(records)));
        dropExpiredKeys(url);
        fill(client, records);
    }

    /** Fails unless each database then has a result for every call that was counted for its contender. */
    List<ContenderResult> run(Contest contest, int callers, String result) throws Exception {
        List<ContenderResult> results = contest.run(databases.stream()
                .map(database -> database.contender(callers, result))
                .toList());
        try (RedisClient admin = RedisClient.create(server.url())) {
            String keyspace = admin.connect().sync().info("keyspace");
            for (int i = 0; i < results.size(); i++) {
                long expected =
                        databases.get(i).results.addAndGet(results.get(i).totalOperations());
                if (expected > 0 && !keyspace.matches("(?s).*db" + i + ":keys=\\d+,expires=" + expected + ",.*")) {
                    throw new IllegalStateException(
                            "Database " + i + " should have " + expected + " keys that expire: " + keyspace);
                }
            }
        }
        return results;
    }

    @Override
    public void close() {
        databases.forEach(database -> database.client.close());
    }

    /** Redis counts an expired key, such as that of a store's trial at start-up, until it is looked at. */
    private static void dropExpiredKeys(String url) {
        try (RedisClient admin = RedisClient.create(url)) {
            admin.connect().sync().scan();
        }
    }

    private static void fill(Client client, long records) throws Exception {
        AtomicLong left = new AtomicLong(records);
        new Callers(FILLERS, () -> {
                    while (left.getAndDecrement() > 0) {
                        client.call(Workload.randomKey(), Workload.RESULT);
                    }
                })
                .run(Duration.ZERO);
    }
}

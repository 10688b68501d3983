package dev.semel.bench.redis;

import dev.semel.bench.Network;
import dev.semel.bench.Settings;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;

/** A private Redis with an append-only file. */
public final class RedisServer implements AutoCloseable {

    private final PrivateServer server;
    private final Network network;

    /** The file is never rewritten, because a rewrite would fall into the turn of one contender. */
    public RedisServer(String fsync, Settings settings) {
        server = PrivateServer.start(
                Server.REDIS, "--appendonly", "yes", "--appendfsync", fsync, "--auto-aof-rewrite-percentage", "0");
        network = new Network(server.endpoint(), settings);
    }

    /** Where contenders connect. */
    public String url() {
        return "redis://127.0.0.1:" + network.endpoint().port();
    }

    @Override
    public void close() {
        network.close();
        server.close();
    }
}

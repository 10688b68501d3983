package dev.semel.gateway;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs a script on each connection and then closes it. A script ends quietly when its peer leaves. */
final class WireServer implements AutoCloseable {
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Wire> connections = new CopyOnWriteArrayList<>();

    WireServer(Wire.Script script) throws IOException {
        this(new ServerSocket(0, 1024, InetAddress.getLoopbackAddress()), script);
    }

    WireServer(ServerSocket listener, Wire.Script script) {
        this.listener = listener;
        threads.submit(() -> accept(script));
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
        for (Wire connection : connections) {
            connection.close();
        }
    }

    private Void accept(Wire.Script script) throws IOException {
        while (!listener.isClosed()) {
            Wire connection = new Wire(listener.accept());
            connections.add(connection);
            threads.submit(() -> {
                try (connection) {
                    script.run(connection);
                }
                return null;
            });
        }
        return null;
    }
}

package dev.semel.cli.demo;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A proxy that delivers every request, and cuts the first connection just as its response arrives. */
final class ResponseDroppingProxy implements AutoCloseable {
    private final URI server;
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    ResponseDroppingProxy(URI server) throws IOException {
        this.server = server;
        listener = new ServerSocket();
        listener.bind(Loopback.anyPort());
        threads.submit(this::relayAll);
    }

    URI url() {
        return Loopback.url(listener.getLocalPort());
    }

    /** Ends when the listener is closed. Any other failure closes it, so that the client is not left waiting. */
    private Void relayAll() throws IOException {
        try (listener) {
            for (boolean first = true; ; first = false) {
                relay(first);
            }
        }
    }

    private void relay(boolean dropResponse) throws IOException {
        try (Socket client = listener.accept();
                Socket upstream = new Socket(server.getHost(), server.getPort())) {
            threads.submit(() -> client.getInputStream().transferTo(upstream.getOutputStream()));
            if (dropResponse) {
                upstream.getInputStream().read();
            } else {
                upstream.getInputStream().transferTo(client.getOutputStream());
            }
        }
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        listener.close();
    }
}

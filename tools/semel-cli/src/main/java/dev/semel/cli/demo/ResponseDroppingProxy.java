package dev.semel.cli.demo;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A way to a server that delivers every request, and cuts the first connection just as its response arrives. */
final class ResponseDroppingProxy implements AutoCloseable {
    private final URI server;
    private final ServerSocket entrance;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    ResponseDroppingProxy(URI server) throws IOException {
        this.server = server;
        entrance = new ServerSocket();
        entrance.bind(Loopback.anyPort());
        threads.submit(this::carryAll);
    }

    URI url() {
        return Loopback.url(entrance.getLocalPort());
    }

    /** Ends when the entrance is closed. Any other failure closes it, so that the client is not left waiting. */
    private Void carryAll() throws IOException {
        try (entrance) {
            for (boolean first = true; ; first = false) {
                carry(first);
            }
        }
    }

    private void carry(boolean loseResponse) throws IOException {
        try (Socket client = entrance.accept();
                Socket onward = new Socket(server.getHost(), server.getPort())) {
            threads.submit(() -> client.getInputStream().transferTo(onward.getOutputStream()));
            if (loseResponse) {
                onward.getInputStream().read();
            } else {
                onward.getInputStream().transferTo(client.getOutputStream());
            }
        }
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        entrance.close();
    }
}

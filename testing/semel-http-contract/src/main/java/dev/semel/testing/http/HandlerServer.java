package dev.semel.testing.http;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves a {@link Handler} on a free loopback port, as the upstream of a proxy. An exception closes the connection. */
public final class HandlerServer implements AutoCloseable {
    private static final int BACKLOG = 1024;

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private HandlerServer(Handler handler) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
        server.setExecutor(threads);
        server.createContext("/", exchange -> serve(exchange, handler));
        server.start();
    }

    /** Returns a server that is already listening. */
    public static HandlerServer start(Handler handler) throws IOException {
        return new HandlerServer(handler);
    }

    /** Its address, without a path. */
    public URI url() {
        String host = server.getAddress().getAddress().getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + server.getAddress().getPort());
    }

    /** Stops at once, and interrupts the handlers that are running. */
    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }

    private static void serve(HttpExchange exchange, Handler handler) throws IOException {
        String method = exchange.getRequestMethod();
        Reply reply;
        try {
            byte[] sent = exchange.getRequestBody().readAllBytes();
            reply = handler.handle(ReceivedRequest.of(
                    method, exchange.getRequestURI().toString(), exchange.getRequestHeaders(), sent));
        } catch (Exception e) {
            throw new IOException("The handler threw", e);
        }
        reply.headers().forEach(field -> exchange.getResponseHeaders().add(field.getKey(), field.getValue()));
        byte[] body = method.equals("HEAD") ? new byte[0] : reply.body();
        exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
        if (body.length > 0) {
            exchange.getResponseBody().write(body);
        }
        exchange.close();
    }
}

package dev.semel.gateway.internal.transport;

import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.http.internal.message.Headers;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeoutException;

/**
 * One event loop's connections to one server.
 *
 * <p>A connection that the server closes while it is idle looks, to the next request, like a reset after sending, and
 * would put a healthy request in doubt. Common servers close after 2 to 5 seconds, so one is reused only
 * within 1 second.
 */
public final class UpstreamPool {
    private static final Duration MAX_IDLE_TIME = Duration.ofSeconds(1);

    private final EventLoop loop;
    private final HttpClientAgent client;
    private final SocketRegistry sockets;
    private final ServerUrl url;
    private final Duration connectTimeout;
    private final Deque<IdleConnection> idle = new ArrayDeque<>();
    private Future<List<InetAddress>> lookUp = Future.succeededFuture(List.of());

    /** Protected requests have connections of their own, so that a faulty unprotected response cannot harm them. */
    public record Key(ServerUrl url, Duration connectTimeout, boolean forProtected) {}

    public UpstreamPool(EventLoop loop, HttpClientAgent client, SocketRegistry sockets, Key key) {
        this.loop = loop;
        this.client = client;
        this.sockets = sockets;
        this.url = key.url();
        this.connectTimeout = key.connectTimeout();
        closeStaleConnections();
    }

    /** Prepares a request on a connection of its own. If this fails, nothing was sent. */
    public Future<UpstreamCall> open(String method, String target, Headers headers) {
        while (!idle.isEmpty()) {
            IdleConnection newest = idle.removeLast();
            if (!newest.isStale() && newest.connection().isReusable()) {
                return Futures.recover(
                        open(newest.connection(), method, target, headers), closed -> openNew(method, target, headers));
            }
            newest.connection().close();
        }
        return openNew(method, target, headers);
    }

    private Future<UpstreamCall> openNew(String method, String target, Headers headers) {
        return connect().compose(connection -> open(connection, method, target, headers));
    }

    private Future<UpstreamCall> open(UpstreamConnection connection, String method, String target, Headers headers) {
        Future<UpstreamCall> call =
                Futures.then(Futures.catching(() -> connection.request(method, target)), request -> {
                    headers.forEach(request.headers()::add);
                    return Future.succeededFuture(
                            new UpstreamCall(loop, request, connection::close, since -> keep(connection, since)));
                });
        return call.succeeded() ? call : call.onFailure(failure -> connection.close());
    }

    /** A server that serves one connection at a time may wait for this one to close. */
    private void keep(UpstreamConnection connection, long sinceNanos) {
        if (connection.isReusable()) {
            idle.addLast(new IdleConnection(connection, sinceNanos));
        } else {
            connection.close();
        }
    }

    private Future<UpstreamConnection> connect() {
        return within(connectTimeout, addresses().compose(addresses -> connectToAny(addresses, connectTimeout)));
    }

    /** Connections that are opened together share one look-up, so that a silent name server queues no more of them. */
    private Future<List<InetAddress>> addresses() {
        if (lookUp.isComplete()) {
            lookUp = loop.blocking(() -> List.of(InetAddress.getAllByName(url.host())));
        }
        return lookUp;
    }

    /**
     * Tries the addresses in turn, because a server on "localhost" often listens on only one of 127.0.0.1 and ::1. An
     * address that does not answer gets half of the time, and the others get the rest.
     */
    private Future<UpstreamConnection> connectToAny(List<InetAddress> addresses, Duration time) {
        HttpConnectOptions options = new HttpConnectOptions()
                .setServer(SocketAddress.inetSocketAddress(new InetSocketAddress(addresses.get(0), url.port())))
                .setHost(url.host())
                .setPort(url.port())
                .setSsl(url.secure());
        Future<UpstreamConnection> first = client.connect(options)
                .compose(http -> sockets.socketOf(http)
                        .map(socket -> Future.succeededFuture(new UpstreamConnection(http, socket)))
                        .orElseGet(() -> Future.failedFuture("the connection closed at once")));
        if (addresses.size() == 1) {
            return first;
        }
        Duration half = time.dividedBy(2);
        return within(half, first)
                .recover(failure -> connectToAny(
                                addresses.subList(1, addresses.size()),
                                failure instanceof TimeoutException ? half : time)
                        .recover(later -> Future.failedFuture(failure)));
    }

    private Future<UpstreamConnection> within(Duration limit, Future<UpstreamConnection> connected) {
        return loop.within(limit, connected, () -> {
            connected.onSuccess(UpstreamConnection::close);
            return new TimeoutException("no connection within " + limit.toMillis() + " ms");
        });
    }

    private void closeStaleConnections() {
        while (!idle.isEmpty() && idle.getFirst().isStale()) {
            idle.removeFirst().connection().close();
        }
        loop.after(MAX_IDLE_TIME.dividedBy(4), this::closeStaleConnections);
    }

    private record IdleConnection(UpstreamConnection connection, long sinceNanos) {
        boolean isStale() {
            return System.nanoTime() - sinceNanos > MAX_IDLE_TIME.toNanos();
        }
    }
}

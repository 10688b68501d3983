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
 * would put a healthy request in doubt. Common servers close after 2 to 5 seconds, so one is reused only within 1.
 */
public final class UpstreamPool {
    private static final Duration REUSE_WITHIN = Duration.ofSeconds(1);

    private final EventLoop loop;
    private final HttpClientAgent client;
    private final SocketRegistry sockets;
    private final ServerUrl origin;
    private final Duration connectTimeout;
    private final Deque<Idle> idle = new ArrayDeque<>();
    private Future<List<InetAddress>> lookUp = Future.succeededFuture(List.of());

    /** Protected requests have connections of their own, so that a fault in another's response cannot reach them. */
    public record Pool(ServerUrl origin, Duration connectTimeout, boolean forProtected) {}

    public UpstreamPool(EventLoop loop, HttpClientAgent client, SocketRegistry sockets, Pool pool) {
        this.loop = loop;
        this.client = client;
        this.sockets = sockets;
        this.origin = pool.origin();
        this.connectTimeout = pool.connectTimeout();
        sweep();
    }

    /** Readies a request on a connection of its own. Nothing is sent yet, so a failure means that nothing left. */
    public Future<UpstreamCall> open(String method, String target, Headers headers) {
        Idle newest = idle.pollLast();
        if (newest == null) {
            return connect().compose(connection -> open(connection, method, target, headers));
        }
        if (newest.isStale() || !newest.connection().isClean()) {
            newest.connection().close();
            return open(method, target, headers);
        }
        return open(newest.connection(), method, target, headers).recover(closed -> open(method, target, headers));
    }

    private Future<UpstreamCall> open(UpstreamConnection connection, String method, String target, Headers headers) {
        return EventLoop.guarded(() -> connection.request(method, target))
                .map(request -> {
                    headers.fields().forEach(field -> request.headers().add(field.getKey(), field.getValue()));
                    return new UpstreamCall(loop, request, connection::close, since -> keep(connection, since));
                })
                .onFailure(failure -> connection.close());
    }

    /** A server that serves one connection at a time may wait for this one to close. */
    private void keep(UpstreamConnection connection, long sinceNanos) {
        if (connection.isClean()) {
            idle.addLast(new Idle(connection, sinceNanos));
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
            lookUp = loop.blocking(() -> List.of(InetAddress.getAllByName(origin.host())));
        }
        return lookUp;
    }

    /**
     * In turn, because a server on "localhost" often listens on only one of 127.0.0.1 and ::1. An address that stays
     * silent takes half of the time, and leaves the rest to the others.
     */
    private Future<UpstreamConnection> connectToAny(List<InetAddress> addresses, Duration time) {
        HttpConnectOptions options = new HttpConnectOptions()
                .setServer(SocketAddress.inetSocketAddress(new InetSocketAddress(addresses.get(0), origin.port())))
                .setHost(origin.host())
                .setPort(origin.port())
                .setSsl(origin.secure());
        Future<UpstreamConnection> first = client.connect(options)
                .compose(http -> sockets.under(http)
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

    private void sweep() {
        while (!idle.isEmpty() && idle.getFirst().isStale()) {
            idle.removeFirst().connection().close();
        }
        loop.after(REUSE_WITHIN.dividedBy(4), this::sweep);
    }

    private record Idle(UpstreamConnection connection, long sinceNanos) {
        boolean isStale() {
            return System.nanoTime() - sinceNanos > REUSE_WITHIN.toNanos();
        }
    }
}

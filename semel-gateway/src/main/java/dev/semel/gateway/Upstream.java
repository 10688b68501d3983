package dev.semel.gateway;

import dev.semel.http.internal.Headers;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpMethod;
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
final class Upstream {
    private static final Duration REUSE_WITHIN = Duration.ofSeconds(1);

    private final Loop loop;
    private final HttpClientAgent client;
    private final Origin origin;
    private final Duration connectTimeout;
    private final Deque<Idle> idle = new ArrayDeque<>();

    Upstream(Loop loop, HttpClientAgent client, Origin origin, Duration connectTimeout) {
        this.loop = loop;
        this.client = client;
        this.origin = origin;
        this.connectTimeout = connectTimeout;
        sweep();
    }

    /** Readies a request on a connection of its own. Nothing is sent yet, so a failure means that nothing left. */
    Future<UpstreamCall> open(String method, String target, Headers headers) {
        Idle newest = idle.pollLast();
        if (newest == null) {
            return connect().compose(connection -> open(connection, method, target, headers));
        }
        if (newest.isStale()) {
            newest.connection().close();
            return open(method, target, headers);
        }
        return open(newest.connection(), method, target, headers).recover(closed -> open(method, target, headers));
    }

    private Future<UpstreamCall> open(HttpClientConnection connection, String method, String target, Headers headers) {
        return Loop.guarded(() -> connection.request(HttpMethod.valueOf(method), target))
                .map(request -> {
                    headers.fields().forEach(field -> request.headers().add(field.getKey(), field.getValue()));
                    return new UpstreamCall(loop, request, since -> idle.addLast(new Idle(connection, since)));
                })
                .onFailure(failure -> connection.close());
    }

    private Future<HttpClientConnection> connect() {
        Future<HttpClientConnection> connected = loop.blocking(() -> List.of(InetAddress.getAllByName(origin.host())))
                .compose(this::connectToAny);
        return loop.within(connectTimeout, connected, () -> {
            connected.onSuccess(HttpClientConnection::close);
            return new TimeoutException("no connection within " + connectTimeout.toMillis() + " ms");
        });
    }

    /** In turn, because a server on "localhost" often listens on only one of 127.0.0.1 and ::1. */
    private Future<HttpClientConnection> connectToAny(List<InetAddress> addresses) {
        HttpConnectOptions options = new HttpConnectOptions()
                .setServer(SocketAddress.inetSocketAddress(new InetSocketAddress(addresses.get(0), origin.port())))
                .setHost(origin.host())
                .setPort(origin.port())
                .setSsl(origin.secure());
        Future<HttpClientConnection> first = client.connect(options).onSuccess(connection -> {
            connection.exceptionHandler(failure -> connection.close());
        });
        return addresses.size() == 1
                ? first
                : first.recover(failure -> connectToAny(addresses.subList(1, addresses.size()))
                        .recover(later -> Future.failedFuture(failure)));
    }

    private void sweep() {
        while (!idle.isEmpty() && idle.getFirst().isStale()) {
            idle.removeFirst().connection().close();
        }
        loop.after(REUSE_WITHIN.dividedBy(4), this::sweep);
    }

    private record Idle(HttpClientConnection connection, long sinceNanos) {
        boolean isStale() {
            return System.nanoTime() - sinceNanos > REUSE_WITHIN.toNanos();
        }
    }
}

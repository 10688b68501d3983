package dev.semel.gateway.internal.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.vertx.core.http.HttpConnection;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Finds a connection's socket by its two addresses, because Vert.x does not expose it. Thread-safe. */
public final class SocketRegistry {
    private static final long CLOSE_TIMEOUT_MILLIS = 1000;

    private final Map<Endpoints, Channel> open = new ConcurrentHashMap<>();

    /** Closes the connection, and resets it if that stalls: Vert.x would wait for ever on a peer that does not read. */
    public static void close(HttpConnection connection, Channel socket) {
        connection.close();
        if (socket.isOpen()) {
            socket.eventLoop().schedule(() -> reset(socket), CLOSE_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private static void reset(Channel socket) {
        if (socket.isOpen()) {
            socket.config().setOption(ChannelOption.SO_LINGER, 0);
            socket.pipeline().firstContext().close();
        }
    }

    /** Returns the connection's socket, or empty if it has closed. */
    public Optional<Channel> socketOf(HttpConnection connection) {
        var local = connection.localAddress();
        var remote = connection.remoteAddress();
        if (local == null || remote == null) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                open.get(new Endpoints(local.hostAddress(), local.port(), remote.hostAddress(), remote.port())));
    }

    /** Registers each socket that this one accepts. */
    <C extends Channel> C registerAccepted(C listener) {
        listener.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) {
                register((Channel) accepted);
                context.fireChannelRead(accepted);
            }
        });
        return listener;
    }

    /** Registers this socket once it has connected, before Vert.x is notified. */
    Channel registerWhenConnected(Channel socket) {
        socket.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            public void connect(
                    ChannelHandlerContext context, SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                context.connect(remote, local).addListener(connected -> {
                    if (connected.isSuccess()) {
                        register(socket);
                        promise.trySuccess();
                    } else {
                        promise.tryFailure(connected.cause());
                    }
                });
                context.pipeline().remove(this);
            }
        });
        return socket;
    }

    private void register(Channel socket) {
        if (socket.localAddress() instanceof InetSocketAddress local
                && socket.remoteAddress() instanceof InetSocketAddress remote) {
            Endpoints endpoints = new Endpoints(
                    local.getAddress().getHostAddress(),
                    local.getPort(),
                    remote.getAddress().getHostAddress(),
                    remote.getPort());
            open.put(endpoints, socket);
            socket.closeFuture().addListener(closed -> open.remove(endpoints, socket));
        }
    }

    private record Endpoints(String localHost, int localPort, String remoteHost, int remotePort) {}
}

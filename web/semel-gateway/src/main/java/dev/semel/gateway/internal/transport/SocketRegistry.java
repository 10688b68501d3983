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

/** Finds the socket under a connection, which Vert.x does not give out, by its two ends. Thread-safe. */
public final class SocketRegistry {
    private static final long CLOSING_MILLIS = 1000;

    private final Map<Ends, Channel> open = new ConcurrentHashMap<>();

    /** Closes the connection, and resets it if that stalls: Vert.x would wait for ever on a peer that does not read. */
    public static void close(HttpConnection connection, Channel socket) {
        connection.close();
        if (socket.isOpen()) {
            socket.eventLoop().schedule(() -> reset(socket), CLOSING_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private static void reset(Channel socket) {
        if (socket.isOpen()) {
            socket.config().setOption(ChannelOption.SO_LINGER, 0);
            socket.pipeline().firstContext().close();
        }
    }

    /** Empty if it has closed already. */
    public Optional<Channel> under(HttpConnection connection) {
        var local = connection.localAddress();
        var remote = connection.remoteAddress();
        if (local == null || remote == null) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                open.get(new Ends(local.hostAddress(), local.port(), remote.hostAddress(), remote.port())));
    }

    /** Notes each socket that this one accepts. */
    <C extends Channel> C listening(C listener) {
        listener.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) {
                note((Channel) accepted);
                context.fireChannelRead(accepted);
            }
        });
        return listener;
    }

    /** Notes this socket once it has connected, before Vert.x hears of that. */
    Channel connecting(Channel socket) {
        socket.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            public void connect(
                    ChannelHandlerContext context, SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                context.connect(remote, local).addListener(connected -> {
                    if (connected.isSuccess()) {
                        note(socket);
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

    private void note(Channel socket) {
        if (socket.localAddress() instanceof InetSocketAddress local
                && socket.remoteAddress() instanceof InetSocketAddress remote) {
            Ends ends = new Ends(
                    local.getAddress().getHostAddress(),
                    local.getPort(),
                    remote.getAddress().getHostAddress(),
                    remote.getPort());
            open.put(ends, socket);
            socket.closeFuture().addListener(closed -> open.remove(ends, socket));
        }
    }

    private record Ends(String localHost, int localPort, String remoteHost, int remotePort) {}
}

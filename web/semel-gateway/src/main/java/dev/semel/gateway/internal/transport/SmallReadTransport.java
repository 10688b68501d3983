package dev.semel.gateway.internal.transport;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.InternetProtocolFamily;
import io.vertx.core.net.TcpConfig;
import io.vertx.core.spi.transport.Transport;
import org.jspecify.annotations.Nullable;

/**
 * The NIO transport, reading 32 KiB from a socket at a time. By default it reads up to 1 MiB before a pause takes
 * effect, and a few hundred slow downloads would fill a small JVM's direct memory. Vert.x has one setting for this,
 * which also fixes the size of the TCP window and so would slow distant peers.
 */
public final class SmallReadTransport implements Transport, io.vertx.core.transport.Transport {
    /** The most that one read brings. */
    private static final int READ_BYTES = 32 * 1024;

    private static final RecvByteBufAllocator BUFFERS =
            new AdaptiveRecvByteBufAllocator(512, 2048, READ_BYTES).maxMessagesPerRead(1);

    private final Transport nio = NIO.implementation();
    private final SocketRegistry sockets;

    public SmallReadTransport(SocketRegistry sockets) {
        this.sockets = sockets;
    }

    @Override
    public void configure(TcpConfig config, boolean domainSocket, Bootstrap bootstrap) {
        nio.configure(config, domainSocket, bootstrap);
        bootstrap.option(ChannelOption.RECVBUF_ALLOCATOR, BUFFERS);
        // A server that refuses an upload may close the connection, and its response must still be read.
        bootstrap.option(ChannelOption.AUTO_CLOSE, false);
    }

    @Override
    public void configure(TcpConfig config, boolean domainSocket, ServerBootstrap bootstrap) {
        nio.configure(config, domainSocket, bootstrap);
        bootstrap.childOption(ChannelOption.RECVBUF_ALLOCATOR, BUFFERS);
    }

    @Override
    public IoHandlerFactory ioHandlerFactory() {
        return nio.ioHandlerFactory();
    }

    @Override
    @SuppressWarnings("deprecation") // The interface's own parameter type.
    public DatagramChannel datagramChannel(InternetProtocolFamily family) {
        return nio.datagramChannel(family);
    }

    @Override
    public ChannelFactory<? extends DatagramChannel> datagramChannelFactory() {
        return nio.datagramChannelFactory();
    }

    @Override
    public ChannelFactory<? extends Channel> channelFactory(boolean domainSocket) {
        return () ->
                sockets.registerWhenConnected(nio.channelFactory(domainSocket).newChannel());
    }

    @Override
    public ChannelFactory<? extends ServerChannel> serverChannelFactory(boolean domainSocket) {
        return () ->
                sockets.registerAccepted(nio.serverChannelFactory(domainSocket).newChannel());
    }

    @Override
    public String name() {
        return NIO.name();
    }

    @Override
    public boolean available() {
        return true;
    }

    @Override
    public @Nullable Throwable unavailabilityCause() {
        return null;
    }

    @Override
    public Transport implementation() {
        return this;
    }
}

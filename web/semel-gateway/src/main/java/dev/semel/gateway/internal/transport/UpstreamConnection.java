package dev.semel.gateway.internal.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import java.util.Set;

/**
 * A connection to a server, watched on both sides of its HTTP decoder. Bytes beyond the end of a response, as from a
 * server that counts its body in characters, would corrupt the next response and put a healthy request in doubt.
 */
final class UpstreamConnection {
    /** Vert.x would take any other interim response, such as 102 Processing, for the final one. */
    private static final Set<Integer> UNDERSTOOD_INTERIM = Set.of(100, 101, 103);

    private final HttpClientConnection http;
    private final Channel socket;
    private boolean responseExpected;
    private boolean dirty;

    UpstreamConnection(HttpClientConnection http, Channel socket) {
        this.http = http;
        this.socket = socket;
        String codec = socket.pipeline().context(HttpClientCodec.class).name();
        socket.pipeline().addBefore(codec, null, new ByteWatcher()).addAfter(codec, null, new MessageWatcher());
        http.exceptionHandler(failure -> close());
    }

    Future<HttpClientRequest> request(String method, String target) {
        responseExpected = true;
        return http.request(HttpMethod.valueOf(method), target);
    }

    /** Returns whether it is open and the server has sent only its responses, in a version of HTTP that keeps it so. */
    boolean isReusable() {
        return !dirty && socket.isActive();
    }

    void close() {
        SocketRegistry.close(http, socket);
    }

    /**
     * The decoder leaves in a buffer what it cannot use yet. That may also be half a line of a proper response, but
     * the decoder then copies later bytes to where this cannot see them. So such a connection is not reused either.
     */
    private final class ByteWatcher extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = ((ByteBuf) message).retain();
            try {
                dirty |= !responseExpected && bytes.isReadable();
                context.fireChannelRead(bytes);
                dirty |= bytes.isReadable();
            } finally {
                bytes.release();
            }
        }
    }

    private final class MessageWatcher extends ChannelInboundHandlerAdapter {
        private int status;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            dirty |= !responseExpected;
            if (message instanceof HttpResponse head) {
                status = head.status().code();
                // Such a server closes after each response. Vert.x reports the request's version as the response's.
                dirty |= !head.protocolVersion().isKeepAliveDefault();
            }
            if (message instanceof LastHttpContent && status >= 200) {
                responseExpected = false;
            }
            if (status / 100 == 1 && !UNDERSTOOD_INTERIM.contains(status)) {
                ReferenceCountUtil.release(message);
            } else {
                context.fireChannelRead(message);
            }
        }
    }
}

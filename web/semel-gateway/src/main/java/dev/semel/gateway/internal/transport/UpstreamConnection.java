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
 * server that counts its body in characters, would spoil the next response and put a healthy request in doubt.
 */
final class UpstreamConnection {
    /** Vert.x would take any other interim response, such as 102 Processing, for the final one. */
    private static final Set<Integer> UNDERSTOOD_INTERIM = Set.of(100, 101, 103);

    private final HttpClientConnection http;
    private final Channel socket;
    private boolean answerDue;
    private boolean spoilt;

    UpstreamConnection(HttpClientConnection http, Channel socket) {
        this.http = http;
        this.socket = socket;
        String codec = socket.pipeline().context(HttpClientCodec.class).name();
        socket.pipeline().addBefore(codec, null, new Bytes()).addAfter(codec, null, new Messages());
        http.exceptionHandler(failure -> close());
    }

    Future<HttpClientRequest> request(String method, String target) {
        answerDue = true;
        return http.request(HttpMethod.valueOf(method), target);
    }

    /** Whether the server has sent its responses and nothing else, and in a version of HTTP that stays connected. */
    boolean isClean() {
        return !spoilt;
    }

    void close() {
        SocketRegistry.close(http, socket);
    }

    /**
     * The decoder leaves in a buffer what it cannot use yet. That may also be half a line of a proper response, but
     * it then copies what follows out of sight, so such a connection is given up too.
     */
    private final class Bytes extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = ((ByteBuf) message).retain();
            try {
                spoilt |= !answerDue && bytes.isReadable();
                context.fireChannelRead(bytes);
                spoilt |= bytes.isReadable();
            } finally {
                bytes.release();
            }
        }
    }

    private final class Messages extends ChannelInboundHandlerAdapter {
        private int status;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            spoilt |= !answerDue;
            if (message instanceof HttpResponse head) {
                status = head.status().code();
                // Such a server closes after each response. Vert.x reports the request's version as the response's.
                spoilt |= !head.protocolVersion().isKeepAliveDefault();
            }
            if (message instanceof LastHttpContent && status >= 200) {
                answerDue = false;
            }
            if (status / 100 == 1 && !UNDERSTOOD_INTERIM.contains(status)) {
                ReferenceCountUtil.release(message);
            } else {
                context.fireChannelRead(message);
            }
        }
    }
}

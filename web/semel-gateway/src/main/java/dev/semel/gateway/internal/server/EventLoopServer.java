package dev.semel.gateway.internal.server;

import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.request.ClientExchange;
import dev.semel.gateway.internal.request.Dispatcher;
import dev.semel.gateway.internal.request.GatewayState;
import dev.semel.gateway.internal.request.Router;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.Futures;
import dev.semel.gateway.internal.transport.SocketRegistry;
import dev.semel.gateway.internal.transport.UpstreamPool;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TrustOptions;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/** One event loop's HTTP server and client. The servers of all loops share the port. */
final class EventLoopServer {
    /** Vert.x queues 16 chunks of a paused body before it stops reading, and a connection may use 256 KiB of heap. */
    private static final int CHUNK_BYTES = 8 * 1024;

    private static final int MAX_LINE_BYTES = 16 * 1024;
    private static final int MAX_REQUEST_HEADER_BYTES = 32 * 1024;
    private static final int MAX_RESPONSE_HEADER_BYTES = 32 * 1024;

    private final Context context;
    private final GatewayConfig config;
    private final GatewayState state;
    private final EventLoop loop;
    private final ClientConnections connections;
    private final Router router;
    private final Dispatcher dispatcher;

    /** Must be called on the context's own loop. */
    EventLoopServer(
            Context context, WorkerExecutor parsers, SocketRegistry sockets, GatewayConfig config, GatewayState state) {
        this.context = context;
        this.config = config;
        this.state = state;
        this.loop = new EventLoop(context, parsers);
        this.connections = new ClientConnections(loop, sockets, config, state);
        HttpClientAgent client = client();
        Map<UpstreamPool.Key, UpstreamPool> pools = new HashMap<>();
        this.router = new Router(
                loop,
                config,
                state.warnings(),
                key -> pools.computeIfAbsent(key, absent -> new UpstreamPool(loop, client, sockets, key)));
        this.dispatcher = new Dispatcher(router, state);
    }

    Router router() {
        return router;
    }

    Future<HttpServer> listen() {
        HttpServerOptions options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setPerFrameWebSocketCompressionSupported(false)
                .setPerMessageWebSocketCompressionSupported(false)
                .setStrictThreadMode(true)
                .setMaxChunkSize(CHUNK_BYTES)
                .setMaxInitialLineLength(MAX_LINE_BYTES)
                .setMaxHeaderSize(MAX_REQUEST_HEADER_BYTES)
                .setIdleTimeout(config.idleTimeoutSeconds());
        KeyManagerFactory tls = config.find(SettingTable.TLS_CERTIFICATE);
        if (tls != null) {
            options.setSsl(true).setUseAlpn(false).setKeyCertOptions(KeyCertOptions.wrap(tls));
        }
        InetSocketAddress listen = config.get(SettingTable.LISTEN);
        SocketAddress address = listen.getPort() == 0
                ? SocketAddress.sharedRandomPort(1, listen.getHostString())
                : SocketAddress.inetSocketAddress(listen.getPort(), listen.getHostString());
        return context.owner()
                .createHttpServer(options)
                .connectionHandler(connections::opened)
                .requestHandler(this::handle)
                .listen(address);
    }

    private HttpClientAgent client() {
        HttpClientOptions options = new HttpClientOptions()
                .setVerifyHost(true)
                .setConnectTimeout((int) RouteConfig.MAX_CONNECT_TIMEOUT.toMillis())
                .setMaxChunkSize(CHUNK_BYTES)
                .setMaxHeaderSize(MAX_RESPONSE_HEADER_BYTES)
                .setIdleTimeout(config.idleTimeoutSeconds());
        TrustManagerFactory trust = config.find(SettingTable.TRUST);
        return context.owner()
                .createHttpClient(trust == null ? options : options.setTrustOptions(TrustOptions.wrap(trust)));
    }

    private void handle(HttpServerRequest request) {
        HttpConnection connection = request.connection();
        if (!connections.requestBegan(connection) || !state.requests().tryEnter()) {
            connections.requestEnded(connection, false);
            return;
        }
        ClientExchange exchange = new ClientExchange(loop, request, config.get(SettingTable.CLIENT_TIMEOUT), state);
        if (exchange.isChunked()) {
            // Vert.x closes the connection as soon as it meets a malformed chunk, so the refusal must be ready by then.
            serve(exchange, connection);
        } else {
            // By then a small body has been decoded too, and is sent on in one piece without any waiting.
            loop.runLater(() -> serve(exchange, connection));
        }
    }

    private void serve(ClientExchange exchange, HttpConnection connection) {
        dispatcher.serve(exchange).onComplete((sent, failure) -> {
            exchange.stopCounting();
            Future<Boolean> finished =
                    failure == null ? Futures.catching(exchange::finish) : Future.succeededFuture(false);
            finished.onComplete(
                    (reusable, unfinished) -> connections.requestEnded(connection, unfinished == null && reusable));
        });
    }
}

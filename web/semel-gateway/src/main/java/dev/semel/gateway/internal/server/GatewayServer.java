package dev.semel.gateway.internal.server;

import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.config.ConfigDescription;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.request.GatewayState;
import dev.semel.gateway.internal.request.Router;
import dev.semel.gateway.internal.transport.SmallReadTransport;
import dev.semel.gateway.internal.transport.SocketRegistry;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The threads and sockets of a gateway, from listening to draining. */
public final class GatewayServer {
    /** Parsing a body can take several times its size outside the budget, so the heap limits the number of parsers. */
    private static final long HEAP_BYTES_PER_PARSER = 128L * 1024 * 1024;

    private static final Duration LAST_RESPONSE_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

    private final GatewayConfig config;
    private final GatewayState state;
    private final Vertx vertx;
    private final int port;
    private final List<HttpServer> listeners = new CopyOnWriteArrayList<>();
    private final List<Router> routers = new CopyOnWriteArrayList<>();

    public GatewayServer(GatewayConfig config, GatewayState state) {
        this.config = config;
        this.state = state;
        SocketRegistry sockets = new SocketRegistry();
        int cores = Runtime.getRuntime().availableProcessors();
        VertxOptions options = new VertxOptions()
                .setEventLoopPoolSize(cores)
                .setDisableTCCL(true)
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false));
        vertx = Vertx.builder()
                .with(options)
                .withTransport(new SmallReadTransport(sockets))
                .build();
        long maxParsers = Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_PARSER;
        WorkerExecutor parsers =
                vertx.createSharedWorkerExecutor("semel-parser", (int) Math.max(1, Math.min(cores, maxParsers)));
        Supplier<Deployable> servers = () -> context -> {
            EventLoopServer server = new EventLoopServer(context, parsers, sockets, config, state);
            routers.add(server.router());
            return server.listen().onSuccess(listeners::add);
        };
        try {
            vertx.deployVerticle(servers, new DeploymentOptions().setInstances(cores))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            await(vertx.close());
            throw cannotListen(e);
        }
        port = listeners.get(0).actualPort();
    }

    public int port() {
        return port;
    }

    /** Returns the routes of one event loop, for work that no client starts. */
    public Router router() {
        return routers.get(0);
    }

    /** Stops listening, waits for running requests, and frees everything. */
    public void drain() {
        state.draining().set(true);
        Duration drainTimeout = config.get(SettingTable.DRAIN_TIMEOUT);
        Duration maxDrainTime = drainTimeout.plus(config.maxCallTime()).plus(LAST_RESPONSE_TIMEOUT);
        listeners.forEach(listener -> listener.shutdown(maxDrainTime));
        state.requests().awaitEmpty(drainTimeout);
        state.calls().close();
        int unsettled = state.calls().awaitEmpty(config.maxCallTime());
        int unanswered = state.requests().awaitEmpty(LAST_RESPONSE_TIMEOUT);
        if (unsettled + unanswered > 0) {
            GatewayLog.LOG.warn("Stopping with {} requests unanswered and {} records unsettled", unanswered, unsettled);
        }

        await(vertx.close());
        state.warnings().flush();
    }

    private UncheckedIOException cannotListen(CompletionException failure) {
        String message = "Cannot listen on " + ConfigDescription.text(config.get(SettingTable.LISTEN)) + ": "
                + GatewayLog.reasonFor(failure) + ". Choose another address, or stop what is using this one.";
        return new UncheckedIOException(GatewayLog.escape(message), new IOException(failure.getCause()));
    }

    private static void await(Future<Void> closed) {
        try {
            closed.toCompletionStage().toCompletableFuture().get(CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            GatewayLog.LOG.warn("Some threads or sockets did not close: {}", GatewayLog.reasonFor(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

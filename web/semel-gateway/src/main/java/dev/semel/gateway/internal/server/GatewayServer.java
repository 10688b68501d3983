package dev.semel.gateway.internal.server;

import dev.semel.gateway.internal.GatewayLog;
import dev.semel.gateway.internal.config.ConfigDescription;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.request.GatewayState;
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
    /** Parsing a body can take several times its size outside the budget, so the heap decides how many do at once. */
    private static final long HEAP_BYTES_PER_PARSER = 128L * 1024 * 1024;

    private static final Duration LAST_RESPONSES = Duration.ofSeconds(2);
    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(10);

    private final GatewayConfig settings;
    private final GatewayState shared;
    private final Vertx vertx;
    private final List<HttpServer> listeners = new CopyOnWriteArrayList<>();

    public GatewayServer(GatewayConfig settings, GatewayState shared) {
        this.settings = settings;
        this.shared = shared;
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
        long affordable = Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_PARSER;
        WorkerExecutor parsers =
                vertx.createSharedWorkerExecutor("semel-parser", (int) Math.max(1, Math.min(cores, affordable)));
        Supplier<Deployable> fronts = () -> context -> new EventLoopServer(context, parsers, sockets, settings, shared)
                .listen()
                .onSuccess(listeners::add);
        try {
            vertx.deployVerticle(fronts, new DeploymentOptions().setInstances(cores))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            await(vertx.close());
            throw cannotListen(e);
        }
    }

    public int port() {
        return listeners.get(0).actualPort();
    }

    /** Stops listening, lets what is running end, and frees everything. */
    public void drain() {
        shared.draining().set(true);
        Duration drainTimeout = settings.get(SettingTable.DRAIN_TIMEOUT);
        Duration longest = drainTimeout.plus(settings.maxCallTime()).plus(LAST_RESPONSES);
        listeners.forEach(listener -> listener.shutdown(longest));
        shared.requests().awaitEmpty(drainTimeout);
        shared.calls().shut();
        int unsettled = shared.calls().awaitEmpty(settings.maxCallTime());
        int unanswered = shared.requests().awaitEmpty(LAST_RESPONSES);
        if (unsettled + unanswered > 0) {
            GatewayLog.LOG.warn("Stopping with {} requests unanswered and {} records unsettled", unanswered, unsettled);
        }

        await(vertx.close());
        shared.warnings().flush();
    }

    private UncheckedIOException cannotListen(CompletionException failure) {
        String message = "Cannot listen on " + ConfigDescription.text(settings.get(SettingTable.LISTEN)) + ": "
                + GatewayLog.reasonFor(failure) + ". Choose another address, or stop what is using this one.";
        return new UncheckedIOException(GatewayLog.escape(message), new IOException(failure.getCause()));
    }

    private static void await(Future<Void> closed) {
        try {
            closed.toCompletionStage().toCompletableFuture().get(LONGEST_CLOSE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            GatewayLog.LOG.warn("Some threads or sockets did not close: {}", GatewayLog.reasonFor(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

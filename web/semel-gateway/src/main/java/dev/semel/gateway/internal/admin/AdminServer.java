package dev.semel.gateway.internal.admin;

import dev.semel.gateway.internal.ConnectionSlots;
import dev.semel.internal.Causes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** The admin port's socket and its one event loop. */
public final class AdminServer {
    private static final int MAX_CONNECTIONS = 128;
    private static final int IDLE_TIMEOUT_SECONDS = 30;
    private static final int CLOSE_TIMEOUT_SECONDS = 10;

    /** Large, because a browser also sends the cookies of every other application on localhost. */
    private static final int MAX_HEADER_BYTES = 32 * 1024;

    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setFileSystemOptions(
                    new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false)));
    private final ConnectionSlots slots = new ConnectionSlots(MAX_CONNECTIONS);
    private final Map<HttpConnection, ConnectionSlots.Slot> open = new HashMap<>();
    private final AdminRoutes routes;
    private final int port;

    AdminServer(InetSocketAddress address, AdminRoutes routes, TrafficHistory traffic) {
        this.routes = routes;
        HttpServerOptions options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setHandle100ContinueAutomatically(true)
                .setMaxHeaderSize(MAX_HEADER_BYTES)
                .setIdleTimeout(IDLE_TIMEOUT_SECONDS);
        try {
            port = toFuture(vertx.createHttpServer(options)
                            .connectionHandler(this::admit)
                            .requestHandler(this::serve)
                            .listen(SocketAddress.inetSocketAddress(address)))
                    .join()
                    .actualPort();
        } catch (CompletionException e) {
            close();
            throw new UncheckedIOException(
                    "Cannot open the admin port on " + address.getHostString() + ":" + address.getPort() + ": "
                            + Causes.causeOrSelf(e).getMessage()
                            + ". Choose another address, or stop what is using this one.",
                    new IOException(e.getCause()));
        }
        vertx.setPeriodic(TrafficHistory.STEP.toMillis(), timer -> traffic.endStep());
    }

    public int port() {
        return port;
    }

    public void close() {
        toFuture(vertx.close().otherwiseEmpty().map(true))
                .completeOnTimeout(false, CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join();
        routes.close();
    }

    private void admit(HttpConnection connection) {
        connection.exceptionHandler(failure -> connection.close());
        slots.take(connection::close).ifPresentOrElse(slot -> watch(connection, slot), connection::close);
    }

    private void watch(HttpConnection connection, ConnectionSlots.Slot slot) {
        open.put(connection, slot);
        connection.closeHandler(closed -> {
            open.remove(connection);
            slot.release();
        });
    }

    private void serve(HttpServerRequest request) {
        ConnectionSlots.Slot slot = open.get(request.connection());
        if (slot == null || !slot.requestBegan()) {
            return;
        }
        Future.<AdminResponse>future(answer -> routes.answer(request).onComplete(answer))
                .otherwise(AdminResponse::error)
                .onSuccess(answer -> {
                    if (!request.response().closed()) {
                        answer.writeTo(request.response());
                    }
                    slot.requestEnded();
                });
    }

    private static <T> CompletableFuture<T> toFuture(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture();
    }
}

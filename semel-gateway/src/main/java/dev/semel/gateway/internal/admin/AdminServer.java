package dev.semel.gateway.internal.admin;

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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The admin port's socket and its one event loop. */
public final class AdminServer {
    private static final int MOST_CONNECTIONS = 128;
    private static final int IDLE_SECONDS = 30;
    private static final int CLOSING_SECONDS = 10;

    /** A browser sends the cookies of everything else that runs on localhost. */
    private static final int MOST_HEADER_BYTES = 32 * 1024;

    private final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setFileSystemOptions(
                    new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false)));
    private final Semaphore connections = new Semaphore(MOST_CONNECTIONS);
    private final Endpoints endpoints;
    private final int port;

    AdminServer(InetSocketAddress address, Endpoints endpoints, Traffic traffic) {
        this.endpoints = endpoints;
        HttpServerOptions options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setHandle100ContinueAutomatically(true)
                .setMaxHeaderSize(MOST_HEADER_BYTES)
                .setIdleTimeout(IDLE_SECONDS);
        try {
            port = stageOf(vertx.createHttpServer(options)
                            .connectionHandler(this::admit)
                            .requestHandler(this::serve)
                            .listen(SocketAddress.inetSocketAddress(address)))
                    .join()
                    .actualPort();
        } catch (CompletionException e) {
            close();
            throw new UncheckedIOException(
                    "Cannot open the admin port on " + address.getHostString() + ":" + address.getPort() + ": "
                            + (e.getCause() == null ? e : e.getCause()).getMessage()
                            + ". Choose another address, or stop what is using this one.",
                    new IOException(e.getCause()));
        }
        vertx.setPeriodic(Traffic.STEP.toMillis(), timer -> traffic.endStep());
    }

    public int port() {
        return port;
    }

    public void close() {
        stageOf(vertx.close().otherwiseEmpty().map(true))
                .completeOnTimeout(false, CLOSING_SECONDS, TimeUnit.SECONDS)
                .join();
        endpoints.close();
    }

    private void admit(HttpConnection connection) {
        connection.exceptionHandler(hungUp -> connection.close());
        if (connections.tryAcquire()) {
            connection.closeHandler(closed -> connections.release());
        } else {
            connection.close();
        }
    }

    private void serve(HttpServerRequest request) {
        Future.<Answer>future(answer -> endpoints.answer(request).onComplete(answer))
                .otherwise(Answer::error)
                .onSuccess(answer -> {
                    if (!request.response().closed()) {
                        answer.writeTo(request.response());
                    }
                });
    }

    private static <T> CompletableFuture<T> stageOf(Future<T> future) {
        return future.toCompletionStage().toCompletableFuture();
    }
}

package dev.semel.check.internal.http;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.net.ssl.SSLSocketFactory;

/** Sends requests in the ways that the checks need. It follows no redirect, keeps no cookie and resends nothing. */
public final class Client {
    /** The limit on waiting for all racers to connect, which never happens if the server takes one at a time. */
    private static final long MAX_CONNECT_WAIT_MILLIS = 2000;
    /** Time for the server to accept every racer and read what it has sent so far. */
    private static final Duration PAUSE_BEFORE_RELEASE = Duration.ofMillis(25);

    private final Duration timeout;
    private final Supplier<SSLSocketFactory> tls;
    private final AtomicInteger requests = new AtomicInteger();

    public Client(Duration timeout, Supplier<SSLSocketFactory> tls) {
        this.timeout = timeout;
        this.tls = tls;
    }

    public int requests() {
        return requests.get();
    }

    public Exchange send(String label, Request request) {
        Connection connection = open(request).sendAllBut(0);
        long start = System.nanoTime();
        Response response = connection.response();
        return new Exchange(label, request, response, Duration.ofNanos(System.nanoTime() - start));
    }

    /** Sends each copy without its last {@code heldBack} bytes, then the rest from one thread, close together. */
    public List<Exchange> race(Request request, int copies, int heldBack) {
        return race(Collections.nCopies(copies, request), heldBack);
    }

    /** Does the same with different requests, which are released in this order. */
    public List<Exchange> race(List<Request> racers, int heldBack) {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<CompletableFuture<Connection>> prepared = racers.stream()
                    .map(request ->
                            CompletableFuture.supplyAsync(() -> open(request).sendAllBut(heldBack), threads))
                    .toList();
            CompletableFuture.allOf(prepared.toArray(CompletableFuture<?>[]::new))
                    .completeOnTimeout(
                            null, Math.min(MAX_CONNECT_WAIT_MILLIS, timeout.toMillis() / 4), TimeUnit.MILLISECONDS)
                    .join();
            pause(PAUSE_BEFORE_RELEASE);
            List<CompletableFuture<Connection>> released = prepared.stream()
                    .map(racer -> racer.thenApply(connection -> connection.sendAllBut(0)))
                    .toList();
            List<CompletableFuture<Response>> responses = released.stream()
                    .map(racer -> racer.thenApplyAsync(Connection::response, threads))
                    .toList();
            return IntStream.range(0, racers.size())
                    .mapToObj(i -> new Exchange(
                            "Racer " + (i + 1), racers.get(i), responses.get(i).join(), Duration.ZERO))
                    .toList();
        } finally {
            threads.shutdown();
        }
    }

    /** Sends the request without its last {@code unsent} bytes, and closes the connection. */
    public Exchange sendAndClose(String label, Request request, int unsent) {
        return new Exchange(label, request, open(request).sendAllBut(unsent).hangUp(false), Duration.ZERO);
    }

    /** Sends the request, and resets the connection a while later. */
    public Exchange sendAndReset(String label, Request request, Duration after) {
        Connection connection = open(request).sendAllBut(0);
        pause(after);
        return new Exchange(label, request, connection.hangUp(true), Duration.ZERO);
    }

    public static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted();
        }
    }

    private Connection open(Request request) {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted();
        }
        requests.incrementAndGet();
        return new Connection(request, timeout, tls);
    }

    private static CancellationException interrupted() {
        return new CancellationException("The check was interrupted");
    }
}

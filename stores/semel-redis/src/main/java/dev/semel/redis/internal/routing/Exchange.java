package dev.semel.redis.internal.routing;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.NO_ROOM;
import static dev.semel.store.StoreException.Kind.UNKNOWN;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.internal.Causes;
import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.store.StoreException;
import io.lettuce.core.RedisCommandExecutionException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request to a server, and reports whether it was applied, was not applied, or may have been.
 *
 * <p>A request is sent again only after the server has said that it did not run it. One that gets no answer is unknown,
 * and its connection is closed. A script carries the time at which its timeout ends, so one that a partition or a
 * frozen server holds up for longer does nothing when it finally arrives.
 */
final class Exchange {
    private static final Executor AFTER_A_PAUSE = CompletableFuture.delayedExecutor(20, MILLISECONDS, Runnable::run);
    private static final int MAX_REDIRECTS_WITHOUT_PAUSE = 3;
    private static final CompletableFuture<Quorum> NO_QUORUM = CompletableFuture.completedFuture(Quorum.NONE);

    /** The server that a request goes to, which a cluster may correct. */
    interface Target {
        Address address();

        default void movedTo(Address address) {}

        /** Returns the quorum for a confirmed script on this connection, or fails as not applied. */
        default CompletableFuture<Quorum> quorumOn(Address address, Connection connection) {
            return NO_QUORUM;
        }
    }

    private final CompletableFuture<Reply> outcome = new CompletableFuture<>();
    private final Connections connections;
    private final Target target;
    private final Request request;
    private final long giveUpAt;

    // Guarded by this. Nothing is sent once "over" is set, so if no answer is awaited then, the request never ran.
    private @Nullable Connection awaited;
    private boolean over;

    private volatile String delayReason = "no connection, or no answer to the check of its settings";
    private int redirects;

    private Exchange(Connections connections, Target target, Request request, Duration timeout) {
        this.connections = connections;
        this.target = target;
        this.request = request;
        this.giveUpAt = System.nanoTime() + timeout.toNanos();
    }

    /** Ends within the timeout, and fails only with a {@link StoreException}. */
    static CompletableFuture<Reply> start(Connections connections, Target target, Request request, Duration timeout) {
        Exchange exchange = new Exchange(connections, target, request, timeout);
        CompletableFuture<Reply> result = exchange.outcome
                .orTimeout(timeout.toNanos(), NANOSECONDS)
                .exceptionally(failure -> {
                    throw failure instanceof TimeoutException ? exchange.giveUp(timeout) : Failures.classify(failure);
                });
        exchange.attempt();
        return result;
    }

    private void attempt() {
        Address address = target.address();
        connections
                .to(address)
                .thenCompose(connection ->
                        quorumOn(address, connection).thenAccept(quorum -> send(address, connection, quorum)))
                .exceptionally(this::fail);
    }

    private CompletableFuture<Quorum> quorumOn(Address address, Connection connection) {
        return request instanceof Request.Scripted scripted && scripted.confirmed()
                ? target.quorumOn(address, connection)
                : NO_QUORUM;
    }

    private void send(Address address, Connection connection, Quorum quorum) {
        synchronized (this) {
            if (over) {
                return;
            }
            awaited = connection;
        }
        connection
                .send(request, quorum, giveUpAt)
                .handle((reply, failure) -> {
                    if (failure == null) {
                        onReply(reply);
                    } else if (Causes.unwrap(failure) instanceof RedisCommandExecutionException error) {
                        onError(address, connection, error);
                    } else {
                        connection.close();
                        fail(new StoreException(
                                UNKNOWN,
                                "Lost the connection to Redis at " + address + ": " + Failures.describe(failure)));
                    }
                    return null;
                })
                .exceptionally(this::fail);
    }

    private void onReply(Reply reply) {
        if (request instanceof Request.Scripted && reply.didNotRun()) {
            // If there is still time, an upload was evicted, or the server's clock has jumped and this reply has
            // corrected our offset.
            didNotRun("the request arrived too late");
            attempt();
        } else {
            outcome.complete(reply);
        }
    }

    /** The codes named here are raised before a script starts or by its first write, so they prove that nothing ran. */
    private void onError(Address address, Connection connection, RedisCommandExecutionException cause) {
        String error = Failures.describe(cause);
        String[] words = error.split(" ", -1);
        String refusal = "Redis at " + address + " refused the call: " + error;
        switch (words[0]) {
            case "NOSCRIPT" -> {
                didNotRun(error);
                connection.forgetScripts();
                attempt();
            }
            case "MOVED" -> {
                didNotRun(error);
                int colon = words[2].lastIndexOf(':');
                target.movedTo(
                        address.named(words[2].substring(0, colon), Integer.parseInt(words[2].substring(colon + 1))));
                if (++redirects <= MAX_REDIRECTS_WITHOUT_PAUSE) {
                    attempt();
                } else {
                    AFTER_A_PAUSE.execute(this::attempt);
                }
            }
            case "ASK", "TRYAGAIN" -> {
                // A record and its index may now be on two servers, so wait for the whole slot to arrive.
                didNotRun("its slot is being moved");
                AFTER_A_PAUSE.execute(this::attempt);
            }
            case "READONLY", "MASTERDOWN", "NOAUTH" -> {
                // A new connection signs in again, and follows a host name that a failover has moved.
                connection.close();
                fail(new StoreException(NOT_APPLIED, refusal, cause));
            }
            case "BUSY", "CLUSTERDOWN", "CROSSSLOT", "LOADING", "MISCONF", "NOPERM", "NOREPLICAS" ->
                fail(new StoreException(NOT_APPLIED, refusal, cause));
            case "OOM" -> fail(new StoreException(NO_ROOM, refusal, cause));
            default -> fail(new StoreException(UNKNOWN, "Redis at " + address + " answered: " + error, cause));
        }
    }

    private synchronized void didNotRun(String reason) {
        awaited = null;
        delayReason = reason;
    }

    private @Nullable Void fail(Throwable failure) {
        outcome.completeExceptionally(failure);
        return null;
    }

    private StoreException giveUp(Duration timeout) {
        Connection silent;
        synchronized (this) {
            over = true;
            silent = awaited;
        }
        String server = "Redis at " + target.address();
        if (silent == null) {
            return Failures.notApplied(
                    server + " did not take the call within " + timeout.toMillis() + " ms: " + delayReason);
        }
        silent.close();
        return new StoreException(UNKNOWN, server + " did not answer within " + timeout.toMillis() + " ms");
    }
}

package dev.semel.redis.internal.routing;

import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import java.util.concurrent.CompletableFuture;

/** Sends a request to a particular server, whether or not it is a primary. */
interface Sender {
    CompletableFuture<Reply> send(Address server, Request request);
}

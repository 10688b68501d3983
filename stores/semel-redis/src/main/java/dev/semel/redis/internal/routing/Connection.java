package dev.semel.redis.internal.routing;

import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.protocol.Script;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One socket to one server. It never reconnects, so a command is sent at most once and none waits in a buffer. */
final class Connection {
    private final StatefulRedisConnection<byte[], byte[]> socket;
    private final Duration replicaTimeout;
    private final Set<Script> cachedScripts = ConcurrentHashMap.newKeySet();

    /** The server's clock minus this JVM's monotonic clock. It is too low by the travel time of the last reply. */
    private volatile long clockOffset;

    private volatile boolean closed;

    Connection(StatefulRedisConnection<byte[], byte[]> socket, Duration replicaTimeout) {
        this.socket = socket;
        this.replicaTimeout = replicaTimeout;
    }

    /** Reads the server's clock. Call it before the first script. */
    CompletableFuture<Connection> readClock() {
        return socket.async().time().toCompletableFuture().thenApply(time -> {
            Reply reply = new Reply(List.copyOf(time));
            noteServerTime(reply.number(0) * 1000 + reply.number(1) / 1000);
            return this;
        });
    }

    /** @param giveUpAt the {@link System#nanoTime()} after which a script that arrives must do nothing */
    CompletableFuture<Reply> send(Request request, Quorum quorum, long giveUpAt) {
        if (request instanceof Request.Scripted scripted) {
            return run(scripted, quorum, giveUpAt);
        }
        Request.Plain plain = (Request.Plain) request;
        CommandArgs<byte[], byte[]> arguments = arguments();
        plain.arguments().forEach(arguments::add);
        var command = command(plain.type(), arguments);
        socket.dispatch(command);
        return command.thenApply(Reply::new);
    }

    /** Makes the next call of each script carry its source. */
    void forgetScripts() {
        cachedScripts.clear();
    }

    boolean isOpen() {
        return !closed && socket.isOpen();
    }

    synchronized void close() {
        if (!closed) {
            closed = true;
            socket.closeAsync();
        }
    }

    private CompletableFuture<Reply> run(Request.Scripted request, Quorum quorum, long giveUpAt) {
        Script script = request.script();
        boolean cached = cachedScripts.contains(script);
        CommandArgs<byte[], byte[]> arguments = arguments()
                .add(cached ? script.digest() : script.source())
                .add(request.keys().size());
        request.keys().forEach(arguments::add);
        arguments.add(TimeUnit.NANOSECONDS.toMillis(giveUpAt) + clockOffset);
        request.arguments().forEach(arguments::add);
        arguments.add(quorum.required());

        var eval = command(cached ? CommandType.EVALSHA : CommandType.EVAL, arguments);
        CompletableFuture<Reply> reply = eval.thenApply(values -> {
            if (!cached) {
                cachedScripts.add(script);
            }
            noteServerTime((Long) values.get(0));
            return new Reply(values);
        });
        List<RedisCommand<byte[], byte[], ?>> commands = new ArrayList<>(3);
        byte[] value = request.upload();
        if (value != null) {
            var upload = upload(request.keys().get(request.keys().size() - 1), value, giveUpAt);
            commands.add(upload);
            // If the script did not run, an upload that the server refused has the reason.
            reply = reply.thenCompose(answer -> answer.didNotRun()
                    ? upload.thenApply(stored -> answer)
                    : CompletableFuture.completedFuture(answer));
        }
        commands.add(eval);
        if (quorum.required() == 0) {
            socket.dispatch(commands);
            return reply;
        }
        // WAIT covers the earlier writes of its own connection, and sent together the two cost one round trip.
        var wait = command(
                CommandType.WAIT, arguments().add(quorum.required()).add(Math.max(1, replicaTimeout.toMillis())));
        commands.add(wait);
        socket.dispatch(commands);
        return reply.thenCompose(written -> wait.handle((count, failure) -> {
            long copies = failure == null ? (Long) count.get(0) : 0;
            return new Reply(written.values(), copies >= quorum.promotable(), copies >= quorum.required());
        }));
    }

    /** The value lasts as long as its script may still run. */
    private static AsyncCommand<byte[], byte[], List<Object>> upload(byte[] key, byte[] value, long giveUpAt) {
        long millis = Math.max(1, TimeUnit.NANOSECONDS.toMillis(giveUpAt - System.nanoTime()));
        return command(
                CommandType.SET, arguments().add(key).add(value).add("PX").add(millis));
    }

    private void noteServerTime(long millis) {
        clockOffset = millis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    private static CommandArgs<byte[], byte[]> arguments() {
        return new CommandArgs<>(ByteArrayCodec.INSTANCE);
    }

    private static AsyncCommand<byte[], byte[], List<Object>> command(
            CommandType type, CommandArgs<byte[], byte[]> arguments) {
        return new AsyncCommand<>(new Command<>(type, new NestedMultiOutput<>(ByteArrayCodec.INSTANCE), arguments));
    }
}

package dev.semel.gateway.internal.server;

import dev.semel.gateway.internal.ConnectionSlots;
import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.request.GatewayState;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.SocketRegistry;
import io.netty.channel.Channel;
import io.vertx.core.http.HttpConnection;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** One event loop's client connections. Closes those over the limit, and those on which no request's head arrives. */
final class ClientConnections {
    private final EventLoop loop;
    private final SocketRegistry sockets;
    private final GatewayConfig settings;
    private final ConnectionSlots slots;
    private final ThrottledWarnings warnings;
    private final Map<HttpConnection, Watch> open = new HashMap<>();

    ClientConnections(EventLoop loop, SocketRegistry sockets, GatewayConfig settings, GatewayState shared) {
        this.loop = loop;
        this.sockets = sockets;
        this.settings = settings;
        this.slots = shared.connections();
        this.warnings = shared.warnings();
    }

    void opened(HttpConnection connection) {
        sockets.under(connection).ifPresentOrElse(socket -> opened(connection, socket), connection::close);
    }

    private void opened(HttpConnection connection, Channel socket) {
        Optional<ConnectionSlots.Slot> slot = slots.take(() -> loop.soon(() -> close(connection)));
        if (slot.isEmpty()) {
            warnings.warn(
                    "Closed a new connection",
                    settings.get(SettingTable.MAX_CONNECTIONS) + " are busy, which is the limit");
            connection.close();
            return;
        }
        Watch watch = new Watch(socket, slot.get());
        open.put(connection, watch);
        socket.closeFuture().addListener(closed -> {
            forget(connection);
            watch.slot.release();
        });
        // A request in progress hears of a failure by itself, and may still answer.
        connection.exceptionHandler(failure -> loop.soon(() -> close(connection)));
        awaitRequest(connection, watch, settings.get(SettingTable.CLIENT_TIMEOUT));
    }

    /** False if the connection is already closing. */
    boolean requestBegan(HttpConnection connection) {
        Watch watch = open.get(connection);
        if (watch == null) {
            return false;
        }
        watch.cancelTimer.run();
        return watch.slot.requestBegan();
    }

    void requestEnded(HttpConnection connection, boolean reusable) {
        Watch watch = open.get(connection);
        if (!reusable) {
            close(connection);
        } else if (watch != null && watch.slot.requestEnded()) {
            awaitRequest(connection, watch, settings.get(SettingTable.KEEP_ALIVE));
        }
    }

    private void awaitRequest(HttpConnection connection, Watch watch, Duration limit) {
        watch.cancelTimer = loop.after(limit, () -> close(connection));
    }

    private void close(HttpConnection connection) {
        Watch watch = open.get(connection);
        if (watch != null) {
            forget(connection);
            SocketRegistry.close(connection, watch.socket);
        }
    }

    private void forget(HttpConnection connection) {
        Watch watch = open.remove(connection);
        if (watch != null) {
            watch.cancelTimer.run();
        }
    }

    private static final class Watch {
        final Channel socket;
        final ConnectionSlots.Slot slot;
        Runnable cancelTimer = () -> {};

        Watch(Channel socket, ConnectionSlots.Slot slot) {
            this.socket = socket;
            this.slot = slot;
        }
    }
}

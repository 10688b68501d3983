package dev.semel.gateway.internal.server;

import dev.semel.gateway.internal.ConnectionSlots;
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

/** One event loop's client connections. Closes those over the limit, and those that send no request in time. */
final class ClientConnections {
    private final EventLoop loop;
    private final SocketRegistry sockets;
    private final GatewayConfig config;
    private final GatewayState state;
    private final Map<HttpConnection, OpenConnection> open = new HashMap<>();

    ClientConnections(EventLoop loop, SocketRegistry sockets, GatewayConfig config, GatewayState state) {
        this.loop = loop;
        this.sockets = sockets;
        this.config = config;
        this.state = state;
    }

    void opened(HttpConnection connection) {
        sockets.socketOf(connection).ifPresentOrElse(socket -> opened(connection, socket), connection::close);
    }

    private void opened(HttpConnection connection, Channel socket) {
        Optional<ConnectionSlots.Slot> slot = state.connections().take(() -> loop.runLater(() -> close(connection)));
        if (slot.isEmpty()) {
            state.warnings()
                    .warn(
                            "Closed a new connection",
                            config.get(SettingTable.MAX_CONNECTIONS) + " are busy, which is the limit");
            connection.close();
            return;
        }
        OpenConnection entry = new OpenConnection(socket, slot.get());
        open.put(connection, entry);
        socket.closeFuture().addListener(closed -> {
            forget(connection);
            entry.slot.release();
        });
        // Close later: a running request gets the failure too, and may still answer.
        connection.exceptionHandler(failure -> loop.runLater(() -> close(connection)));
        awaitRequest(connection, entry, config.get(SettingTable.CLIENT_TIMEOUT));
    }

    /** Returns false if the connection is already closing. */
    boolean requestBegan(HttpConnection connection) {
        OpenConnection entry = open.get(connection);
        if (entry == null) {
            return false;
        }
        entry.cancelTimer.run();
        return entry.slot.requestBegan();
    }

    void requestEnded(HttpConnection connection, boolean reusable) {
        OpenConnection entry = open.get(connection);
        if (!reusable) {
            close(connection);
        } else if (entry != null && entry.slot.requestEnded()) {
            awaitRequest(connection, entry, config.get(SettingTable.KEEP_ALIVE));
        }
    }

    private void awaitRequest(HttpConnection connection, OpenConnection entry, Duration limit) {
        entry.cancelTimer = loop.after(limit, () -> close(connection));
    }

    private void close(HttpConnection connection) {
        OpenConnection entry = open.get(connection);
        if (entry != null) {
            forget(connection);
            SocketRegistry.close(connection, entry.socket);
        }
    }

    private void forget(HttpConnection connection) {
        OpenConnection entry = open.remove(connection);
        if (entry != null) {
            entry.cancelTimer.run();
        }
    }

    private static final class OpenConnection {
        final Channel socket;
        final ConnectionSlots.Slot slot;
        Runnable cancelTimer = () -> {};

        OpenConnection(Channel socket, ConnectionSlots.Slot slot) {
            this.socket = socket;
            this.slot = slot;
        }
    }
}

package dev.semel.gateway;

import dev.semel.Listener;
import dev.semel.Semel;
import dev.semel.gateway.internal.admin.AdminPort;
import dev.semel.gateway.internal.admin.AdminServer;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A gateway's admin port: {@code /healthz}, {@code /readyz}, {@code /metrics}, and at {@code /} the console. It has
 * its own threads, so it does not slow the gateway, and it answers while the gateway is busy. Close it after the
 * gateway, so that it can report that the gateway is shutting down. Thread-safe.
 */
public final class Admin implements AutoCloseable {
    private final AdminServer server;
    private final URI url;
    private final URI consoleUrl;

    private Admin(AdminServer server, String host, AdminPort port) {
        this.server = server;
        this.url = URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + server.port());
        // The token goes in the fragment, which a browser never sends, not even in a Referer header.
        this.consoleUrl = port.generatedToken()
                .map(token -> URI.create(url + "/#token=" + token))
                .orElse(url);
    }

    /**
     * Returns a builder for an admin port on loopback. The port generates a token, which is in {@link #consoleUrl()}.
     *
     * @param port 0 lets the system choose
     * @throws IllegalArgumentException if {@code host} is not a loopback address
     */
    public static Builder builder(String host, int port) {
        return new Builder(host, port, null);
    }

    /**
     * Returns a builder for an admin port on any address. Its console requires {@code token}.
     *
     * @param token 16 to 1,024 visible ASCII characters; white space around them is ignored
     * @throws IllegalArgumentException if the address or the token cannot be used
     */
    public static Builder builder(String host, int port, String token) {
        return new Builder(host, port, Objects.requireNonNull(token, "token"));
    }

    /** Returns the port's address, such as {@code http://127.0.0.1:8081}. */
    public URI url() {
        return url;
    }

    /**
     * Returns the address to open in a browser. If the port generated its token, this ends in {@code /#token=TOKEN}, so
     * show it only to people who may resolve records. A token that you gave is left out, and the page asks
     * for it.
     */
    public URI consoleUrl() {
        return consoleUrl;
    }

    /** Stops listening. */
    @Override
    public void close() {
        server.close();
    }

    /** Configures an admin port. Not thread-safe. */
    public static final class Builder {
        private final String host;
        private final AdminPort port;
        private boolean showBodies;

        private Builder(String host, int port, @Nullable String token) {
            this.host = host.replaceAll("^\\[|]$", "");
            this.port = new AdminPort(this.host, port, token);
        }

        /** Sets whether the console may show a stored response's body. Each use is logged. The default is false. */
        public Builder showBodies(boolean show) {
            showBodies = show;
            return this;
        }

        /** Returns the listener that updates the counters and the chart. Give it to the builder of the gateway's {@link Semel}. */
        public Listener listener() {
            return port.listener();
        }

        /**
         * Starts the admin port of {@code gateway}, which keeps its records with {@code semel}.
         *
         * @throws UncheckedIOException if the address is in use or cannot be bound. The message is one line.
         */
        public Admin start(Semel semel, Gateway gateway) {
            return new Admin(port.open(semel, gateway.stats(), showBodies), host, port);
        }
    }
}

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
 * threads of its own, so it neither slows the gateway's nor falls silent when they are busy. Close it after the
 * gateway, so that it reports the drain. Thread-safe.
 */
public final class Admin implements AutoCloseable {
    private final AdminServer server;
    private final URI url;
    private final URI consoleUrl;

    private Admin(AdminServer server, String host, AdminPort port) {
        this.server = server;
        this.url = URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + server.port());
        // In the fragment, which a browser sends to no server and puts in no Referer.
        this.consoleUrl = port.madeToken()
                .map(token -> URI.create(url + "/#token=" + token))
                .orElse(url);
    }

    /**
     * Starts to define an admin port on loopback. It makes a token of its own, which {@link #consoleUrl()} holds.
     *
     * @param port 0 lets the system choose
     * @throws IllegalArgumentException if {@code host} is not a loopback address
     */
    public static Builder builder(String host, int port) {
        return new Builder(host, port, null);
    }

    /**
     * Starts to define an admin port, on any address, whose console needs {@code token}.
     *
     * @param token 16 to 1,024 visible ASCII characters; white space around them is ignored
     * @throws IllegalArgumentException if the address or the token cannot be used
     */
    public static Builder builder(String host, int port, String token) {
        return new Builder(host, port, Objects.requireNonNull(token, "token"));
    }

    /** The port's address, such as {@code http://127.0.0.1:8081}. */
    public URI url() {
        return url;
    }

    /**
     * The address to open in a browser. If the port made its own token, it ends in {@code /#token=TOKEN}: show it only
     * to those who may settle records. A token that was given is left out, and the page asks for it.
     */
    public URI consoleUrl() {
        return consoleUrl;
    }

    /** Stops listening. */
    @Override
    public void close() {
        server.close();
    }

    /** Defines one admin port. Not thread-safe. */
    public static final class Builder {
        private final String host;
        private final AdminPort port;
        private boolean showBodies;

        private Builder(String host, int port, @Nullable String token) {
            this.host = host.replaceAll("^\\[|]$", "");
            this.port = new AdminPort(this.host, port, token);
        }

        /** Whether the console may show a stored response's body, on a click that is logged. By default, never. */
        public Builder showBodies(boolean show) {
            showBodies = show;
            return this;
        }

        /** What feeds the counters and the chart. Give it to the builder of the gateway's {@link Semel}. */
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

package dev.semel.gateway;

import static dev.semel.gateway.internal.config.SettingChecks.positive;
import static dev.semel.gateway.internal.config.SettingChecks.require;
import static dev.semel.gateway.internal.config.SettingChecks.zeroOrMore;

import dev.semel.Semel;
import dev.semel.gateway.internal.config.ConfigDescription;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.PemFiles;
import dev.semel.gateway.internal.config.RequestPaths;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.config.SettingValues;
import dev.semel.gateway.internal.keys.KeyChangeCheck;
import dev.semel.gateway.internal.request.GatewayState;
import dev.semel.gateway.internal.request.ResolverSweep;
import dev.semel.gateway.internal.server.GatewayServer;
import dev.semel.gateway.internal.server.GatewayStats;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.setting.PathPattern;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * A running reverse proxy in front of HTTP services. A request with an idempotency key reaches its service once, and
 * its retries get the first response. Everything else streams through. Thread-safe.
 */
public final class Gateway implements AutoCloseable {
    private final GatewayServer server;
    private final ResolverSweep sweep;
    private final GatewayStats stats;
    private final URI url;
    private boolean closed;

    private Gateway(Semel semel, GatewayConfig config) {
        GatewayState state = new GatewayState(config);
        this.stats = new GatewayStats(config, state);
        this.server = new GatewayServer(config, state);
        this.sweep = new ResolverSweep(semel, server.router(), state);

        String host = config.get(SettingTable.LISTEN).getHostString();
        this.url = URI.create(
                config.scheme() + "://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + server.port());
    }

    /**
     * Returns a builder of a gateway.
     *
     * @param semel keeps the records. Close the gateway first, then the Semel, then its store.
     * @param upstream the service's http or https URL. If it has a path, that is put before each request's path.
     * @throws IllegalArgumentException if the URL cannot be used
     */
    public static Builder builder(Semel semel, URI upstream) {
        return new Builder(semel).upstream(upstream);
    }

    /** Returns the port that the gateway listens on, also if the system chose it. */
    public int port() {
        return server.port();
    }

    /** Returns the address that the gateway listens on, such as {@code http://127.0.0.1:8080}. */
    public URI url() {
        return url;
    }

    GatewayStats stats() {
        return stats;
    }

    /**
     * Stops listening and waits for running requests, so that a deploy leaves nothing in doubt. It waits for a
     * protected request that has been sent upstream as long as the request's own timeouts allow, and for any other up
     * to the {@linkplain Builder#drainTimeout drain timeout}. Then it closes event streams and WebSockets. An interrupt
     * does not end the wait.
     */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            sweep.stop();
            server.drain();
        }
    }

    /** Collects the settings. Each method throws {@link IllegalArgumentException} for an invalid value. */
    public static final class Builder extends RouteSettings<Builder> {
        private static final int MAX_ROUTES = 200;

        private final List<Map.Entry<PathPattern, Consumer<RouteBuilder>>> routes = new ArrayList<>();
        private @Nullable Duration lease;

        private Builder(Semel semel) {
            super(semel, SettingValues.DEFAULTS, HttpRules.defaults());
        }

        /** Sets where to listen. The default is 127.0.0.1:8080. Port 0 lets the system choose. */
        public Builder listen(String host, int port) {
            String bare = host.replaceAll("^\\[|]$", "");
            require(bare.matches("[\\w.:%-]+"), "The host to listen on must be a name or an address, such as 0.0.0.0");
            require(port >= 0 && port <= 65_535, "The port to listen on is 0 to 65535, not " + port);
            return set(SettingTable.LISTEN, InetSocketAddress.createUnresolved(bare, port));
        }

        /**
         * Gives the requests to a path their own settings. A request takes the first route that matches it, or else the
         * gateway's settings. There can be 200 routes.
         *
         * @param path in which {@code *} stands for one segment, and a final {@code **} for any number. Case,
         *     percent-encoding, dot segments and extra slashes in a request's path make no difference.
         * @param settings changes what differs from the gateway's settings, whether those are set before this call or
         *     after. It runs in {@link #start} and {@link #describe}.
         */
        public Builder route(String path, Consumer<RouteBuilder> settings) {
            require(routes.size() < MAX_ROUTES, "There can be at most " + MAX_ROUTES + " routes");
            routes.add(Map.entry(RequestPaths.pattern(path), settings));
            return this;
        }

        /** Sets how soon running requests fall into doubt if the gateway dies. The default is the Semel's lease. */
        public Builder lease(Duration lease) {
            this.lease = Objects.requireNonNull(lease, "lease");
            return this;
        }

        /** Sets how long a client may stall while it sends or receives. The default is 30 seconds. */
        public Builder clientTimeout(Duration timeout) {
            return set(SettingTable.CLIENT_TIMEOUT, positive("client timeout", timeout));
        }

        /** Sets how long a client's connection is kept for its next request. The default is 75 seconds. */
        public Builder keepAlive(Duration timeout) {
            return set(SettingTable.KEEP_ALIVE, positive("keep-alive timeout", timeout));
        }

        /** Sets how long {@link Gateway#close} waits for unprotected requests and slow clients: 20 s by default. */
        public Builder drainTimeout(Duration timeout) {
            return set(SettingTable.DRAIN_TIMEOUT, zeroOrMore("drain timeout", timeout));
        }

        /**
         * Sets the memory for the bodies of all protected requests. When it is full, a request gets {@code overloaded}.
         * The default is a third of the heap.
         */
        public Builder bufferBudget(long bytes) {
            return set(SettingTable.BUFFER_BUDGET, bytes);
        }

        /**
         * Sets the limit on client connections. At the limit, a new connection replaces the one that has been idle
         * longest, or is closed at once if all are busy. The default is one for each 256 KiB of heap, up to 10,000.
         */
        public Builder maxConnections(int connections) {
            require(connections > 0, "The connection limit must be at least 1, not " + connections);
            return set(SettingTable.MAX_CONNECTIONS, connections);
        }

        /** Listens only for HTTPS, with this certificate and key. */
        public Builder tls(KeyManagerFactory identity) {
            return set(SettingTable.TLS_CERTIFICATE, identity);
        }

        /**
         * Listens only for HTTPS. The files are read once, by this call.
         *
         * @param certificateChain PEM: the gateway's certificate, then any intermediate ones
         * @param privateKey PEM: its RSA or EC key, with no passphrase
         */
        public Builder tls(Path certificateChain, Path privateKey) {
            return tls(PemFiles.keyManagers(certificateChain, privateKey));
        }

        /** Does the same as {@link #trust(KeyStore)}, with the certificates in a PEM file. */
        public Builder trust(Path certificates) {
            return trust(PemFiles.trustStore(certificates));
        }

        /** Sets the certificates that an https upstream or resolver is checked against. The default is the JVM's. */
        public Builder trust(KeyStore certificates) {
            try {
                TrustManagerFactory factory =
                        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
                factory.init(Objects.requireNonNull(certificates, "certificates"));
                return set(SettingTable.TRUST, factory);
            } catch (GeneralSecurityException e) {
                throw new IllegalArgumentException("The trusted certificates cannot be read: " + e.getMessage(), e);
            }
        }

        /**
         * Starts the gateway. It is listening when this returns. The upstream may start later.
         *
         * @throws IllegalArgumentException if the settings contradict each other, or the engine refuses one
         * @throws IllegalStateException if with these settings the retry of a recorded request would not find its
         *     record, as after adding a caller header, unless the Semel {@linkplain Semel.Builder#allowKeyChange allows
         *     that}
         * @throws dev.semel.StoreUnavailableException if the store fails, so that this cannot be checked
         * @throws UncheckedIOException if the address is in use or cannot be bound. The message is one line.
         */
        public Gateway start() {
            GatewayConfig config = build();
            KeyChangeCheck.check(semel, config.routes());
            return new Gateway(semel, config);
        }

        /**
         * Checks the settings as {@link #start} does, without listening, and returns what each route would do. The
         * lines are for people, and their form may change.
         *
         * @throws IllegalArgumentException if the settings contradict each other, or the engine refuses one
         */
        public List<String> describe() {
            return ConfigDescription.of(build());
        }

        @Override
        Builder self() {
            return this;
        }

        private GatewayConfig build() {
            RouteConfig defaultRoute = buildRoute(PathPattern.EVERYTHING, route -> {});
            List<RouteConfig> built = new ArrayList<>();
            for (Map.Entry<PathPattern, Consumer<RouteBuilder>> entry : routes) {
                try {
                    RouteConfig route = buildRoute(entry.getKey(), entry.getValue());
                    require(
                            built.stream().noneMatch(earlier -> earlier.covers(route)),
                            "An earlier route takes all of its requests. Put the narrower route first");
                    built.add(route);
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException("Route " + entry.getKey() + ": " + e.getMessage(), e);
                }
            }
            built.add(defaultRoute);
            require(
                    !RouteBuilder.asksForResolver(values)
                            || built.stream().anyMatch(route -> route.find(SettingTable.RESOLVER) != null),
                    RouteBuilder.NO_RESOLVER);
            return new GatewayConfig(values, List.copyOf(built));
        }

        private RouteConfig buildRoute(PathPattern path, Consumer<RouteBuilder> settings) {
            RouteBuilder route = new RouteBuilder(path, this);
            settings.accept(route);
            long budget = values.get(SettingTable.BUFFER_BUDGET);
            long needed = MemoryBudget.neededFor(route.rules.maxRequestBytes());
            require(
                    budget >= needed,
                    "A budget of " + budget + " bytes is too small for the request limit, which needs " + needed
                            + ". Give the JVM more heap, raise the budget or lower the limit.");
            return route.build(lease);
        }
    }
}

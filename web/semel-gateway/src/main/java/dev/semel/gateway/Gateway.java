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
import dev.semel.gateway.internal.keys.KeyChangeCheck;
import dev.semel.gateway.internal.request.GatewayState;
import dev.semel.gateway.internal.server.GatewayServer;
import dev.semel.gateway.internal.server.GatewayStats;
import dev.semel.http.internal.limit.MemoryBudget;
import dev.semel.http.internal.setting.PathPattern;
import java.io.UncheckedIOException;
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
    private final GatewayStats stats;
    private final int port;
    private final URI url;
    private boolean closed;

    private Gateway(GatewayConfig settings, MemoryBudget budget) {
        GatewayState shared = new GatewayState(budget, settings.maxConnections());
        this.stats = new GatewayStats(settings, shared);
        this.server = new GatewayServer(settings, shared);
        this.port = server.port();
        String host = settings.host().contains(":") ? "[" + settings.host() + "]" : settings.host();
        this.url = URI.create(settings.scheme() + "://" + host + ":" + port);
    }

    /**
     * Starts to define a gateway.
     *
     * @param semel keeps the records. Close it, and then its store, after the gateway.
     * @param upstream the service: an http or https URL, whose path, if it has one, is put before each request's
     * @throws IllegalArgumentException if the URL cannot be used
     */
    public static Builder builder(Semel semel, URI upstream) {
        return new Builder(semel, upstream);
    }

    /** The port that it listens on, which is how to learn a port that the system chose. */
    public int port() {
        return port;
    }

    /** The address that it listens on, such as {@code http://127.0.0.1:8080}. */
    public URI url() {
        return url;
    }

    GatewayStats stats() {
        return stats;
    }

    /**
     * Stops listening and waits for running requests, so that a deploy leaves nothing in doubt. A protected request that
     * has been sent upstream is awaited for as long as its own timeouts allow, and any other for the {@linkplain
     * Builder#drainTimeout drain timeout}. Event streams and WebSockets are then closed. An interrupt does not end the wait.
     */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            server.drain();
        }
    }

    /** Collects the settings. Each method throws {@link IllegalArgumentException} for a value that cannot work. */
    public static final class Builder extends RouteSettings<Builder> {
        private static final int MOST_ROUTES = 200;

        /** Allows for the buffers of a stalled stream, which are outside the budget. */
        private static final int BYTES_PER_CONNECTION = 256 * 1024;

        private final List<Map.Entry<PathPattern, Consumer<RouteBuilder>>> routes = new ArrayList<>();
        private String host = "127.0.0.1";
        private int port = 8080;
        private @Nullable Duration lease;
        private Duration clientTimeout = Duration.ofSeconds(30);
        private Duration keepAlive = Duration.ofSeconds(75);
        private Duration drainTimeout = Duration.ofSeconds(20);
        private @Nullable KeyManagerFactory tls;
        private @Nullable TrustManagerFactory trust;
        private long bufferBudget = Runtime.getRuntime().maxMemory() / 3;
        private int maxConnections = (int) Math.min(10_000, Runtime.getRuntime().maxMemory() / BYTES_PER_CONNECTION);

        private Builder(Semel semel, URI url) {
            super(semel, url);
        }

        /** Where to listen. The default is 127.0.0.1:8080. Port 0 lets the system choose. */
        public Builder listen(String host, int port) {
            String bare = host.replaceAll("^\\[|]$", "");
            require(bare.matches("[\\w.:%-]+"), "The host to listen on must be a name or an address, such as 0.0.0.0");
            require(port >= 0 && port <= 65_535, "The port to listen on is 0 to 65535, not " + port);
            this.host = bare;
            this.port = port;
            return this;
        }

        /**
         * Gives the requests to a path their own settings. The first route that matches a request takes it, and one that
         * matches none has the gateway's. There can be 200 routes.
         *
         * @param path in which {@code *} stands for one segment, and a final {@code **} for any number. Case,
         *     percent-encoding, dot segments and extra slashes in a request's path make no difference.
         * @param settings changes what differs from the gateway's settings, whether those are made before this call or
         *     after. It runs in {@link #start} and {@link #describe}.
         */
        public Builder route(String path, Consumer<RouteBuilder> settings) {
            require(routes.size() < MOST_ROUTES, "There can be at most " + MOST_ROUTES + " routes");
            routes.add(Map.entry(RequestPaths.pattern(path), settings));
            return this;
        }

        /** How long after a gateway dies its running requests fall into doubt. The default is the Semel's lease. */
        public Builder lease(Duration lease) {
            this.lease = Objects.requireNonNull(lease, "lease");
            return this;
        }

        /** How long a client may stall while it sends or receives. The default is 30 seconds. */
        public Builder clientTimeout(Duration timeout) {
            clientTimeout = positive("client timeout", timeout);
            return this;
        }

        /** How long a client's connection is kept for its next request. The default is 75 seconds. */
        public Builder keepAlive(Duration timeout) {
            keepAlive = positive("keep-alive timeout", timeout);
            return this;
        }

        /** How long {@link Gateway#close} waits for unprotected requests and slow clients. The default is 20 seconds. */
        public Builder drainTimeout(Duration timeout) {
            drainTimeout = zeroOrMore("drain timeout", timeout);
            return this;
        }

        /**
         * The memory for the bodies of all protected requests, past which the answer is {@code overloaded}. The default
         * is a third of the heap.
         */
        public Builder bufferBudget(long bytes) {
            bufferBudget = bytes;
            return this;
        }

        /**
         * The most client connections. A further one replaces the one that has been idle longest, or is closed at once
         * if all are busy. The default is one for each 256 KiB of heap, up to 10,000.
         */
        public Builder maxConnections(int connections) {
            require(connections > 0, "The connection limit must be at least 1, not " + connections);
            maxConnections = connections;
            return this;
        }

        /** Listens for HTTPS alone, with this certificate and key. */
        public Builder tls(KeyManagerFactory identity) {
            tls = Objects.requireNonNull(identity, "identity");
            return this;
        }

        /**
         * Listens for HTTPS alone. The files are read now, and not again.
         *
         * @param certificateChain PEM: the gateway's certificate, then any intermediate ones
         * @param privateKey PEM: its RSA or EC key, with no passphrase
         */
        public Builder tls(Path certificateChain, Path privateKey) {
            return tls(PemFiles.identity(certificateChain, privateKey));
        }

        /** The same as {@link #trust(KeyStore)}, with the certificates in a PEM file. */
        public Builder trust(Path certificates) {
            return trust(PemFiles.trusted(certificates));
        }

        /** The certificates that an https upstream or resolver is checked against, in place of the JVM's own. */
        public Builder trust(KeyStore certificates) {
            try {
                TrustManagerFactory factory =
                        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
                factory.init(Objects.requireNonNull(certificates, "certificates"));
                trust = factory;
                return this;
            } catch (GeneralSecurityException e) {
                throw new IllegalArgumentException("The trusted certificates cannot be read: " + e.getMessage(), e);
            }
        }

        /**
         * Starts the gateway. It is listening when this returns; the upstream need not be.
         *
         * @throws IllegalArgumentException if the settings contradict each other, or the engine refuses one
         * @throws IllegalStateException if the settings would give a recorded request's retry another record, as a new
         *     caller header does, unless the Semel {@linkplain Semel.Builder#allowKeyChange allows that}
         * @throws dev.semel.StoreUnavailableException if the store fails, so that this cannot be checked
         * @throws UncheckedIOException if the address is in use or cannot be bound. The message is one line.
         */
        public Gateway start() {
            GatewayConfig settings = settings();
            KeyChangeCheck.check(semel, settings.plans());
            return new Gateway(settings, MemoryBudget.forGateway(bufferBudget));
        }

        /**
         * Checks the settings as {@link #start} does, without listening, and says what each route would do. The lines
         * are for people: their form may change.
         *
         * @throws IllegalArgumentException if the settings contradict each other, or the engine refuses one
         */
        public List<String> describe() {
            return ConfigDescription.of(settings(), bufferBudget);
        }

        @Override
        Builder self() {
            return this;
        }

        private GatewayConfig settings() {
            RouteConfig rest = plan(PathPattern.EVERYTHING, route -> {});
            List<RouteConfig> plans = new ArrayList<>();
            for (Map.Entry<PathPattern, Consumer<RouteBuilder>> route : routes) {
                try {
                    RouteConfig plan = plan(route.getKey(), route.getValue());
                    require(
                            plans.stream().noneMatch(earlier -> earlier.covers(plan)),
                            "An earlier route takes all of its requests. Put the narrower route first");
                    plans.add(plan);
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException("Route " + route.getKey() + ": " + e.getMessage(), e);
                }
            }
            plans.add(rest);
            return new GatewayConfig(
                    host, port, tls, trust, List.copyOf(plans), clientTimeout, keepAlive, drainTimeout, maxConnections);
        }

        private RouteConfig plan(PathPattern path, Consumer<RouteBuilder> settings) {
            RouteBuilder route = new RouteBuilder(path, this);
            settings.accept(route);
            long needed = MemoryBudget.neededFor(route.rules.maxRequestBytes());
            require(
                    bufferBudget >= needed,
                    "A budget of " + bufferBudget + " bytes is too small for the request limit, which needs " + needed
                            + ". Give the JVM more heap, raise the budget or lower the limit.");
            return route.plan(lease);
        }
    }
}

package dev.semel.gateway;

import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import java.io.UncheckedIOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Objects;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * A running reverse proxy in front of one HTTP service. A request with an idempotency key reaches the service once, and
 * its retries get the first response. Everything else streams through. Thread-safe.
 */
public final class Gateway implements AutoCloseable {
    private final Server server;
    private final Shared shared;
    private final int maxConnections;
    private final int port;
    private final URI url;
    private boolean closed;

    private Gateway(Settings settings, Budget budget, Operation<StoredResponse> operation) {
        this.maxConnections = settings.maxConnections();
        this.shared = new Shared(budget, maxConnections);
        this.server = new Server(settings, shared, operation);
        this.port = server.port();
        String host = settings.host().contains(":") ? "[" + settings.host() + "]" : settings.host();
        this.url = URI.create("http://" + host + ":" + port);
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

    /** How much of the {@linkplain Builder#bufferBudget budget} is taken now. */
    public long bufferedBytes() {
        return shared.budget().used();
    }

    /** How many client connections are open now. */
    public int openConnections() {
        return maxConnections - shared.connections().availablePermits();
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
    public static final class Builder {
        private static final Duration LONGEST = Duration.ofHours(24);

        /** Allows for the buffers of a stalled stream, which are outside the budget. */
        private static final int BYTES_PER_CONNECTION = 256 * 1024;

        private final Semel semel;
        private final Origin upstream;
        private String host = "127.0.0.1";
        private int port = 8080;
        private HttpRules rules = HttpRules.defaults();
        private @Nullable Duration lease;
        private Duration retention = Duration.ofHours(24);
        private Duration duplicateWait = Duration.ZERO;
        private Duration upstreamTimeout = Duration.ofSeconds(60);
        private Duration settle = Duration.ofSeconds(30);
        private Duration clientTimeout = Duration.ofSeconds(30);
        private Duration keepAlive = Duration.ofSeconds(75);
        private Duration drainTimeout = Duration.ofSeconds(20);
        private @Nullable OnDoubt onDoubt;
        private @Nullable Origin resolver;
        private @Nullable TrustManagerFactory trust;
        private boolean preserveHost;
        private long bufferBudget = Runtime.getRuntime().maxMemory() / 3;
        private int maxConnections = (int) Math.min(10_000, Runtime.getRuntime().maxMemory() / BYTES_PER_CONNECTION);

        private Builder(Semel semel, URI url) {
            this.semel = Objects.requireNonNull(semel, "semel");
            this.upstream = Origin.of("upstream", url);
            require(upstream.query() == null, "The upstream URL may have a path but no query");
            this.preserveHost = !upstream.secure();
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

        /** The key header, whether a key is required, the caller header, the status lists and the size limits. */
        public Builder rules(HttpRules rules) {
            this.rules = Objects.requireNonNull(rules, "rules");
            return this;
        }

        /** How long after a gateway dies its running requests fall into doubt. The default is the Semel's lease. */
        public Builder lease(Duration lease) {
            this.lease = Objects.requireNonNull(lease, "lease");
            return this;
        }

        /** How long a response is replayed. The default is 24 hours. */
        public Builder retention(Duration retention) {
            this.retention = Objects.requireNonNull(retention, "retention");
            return this;
        }

        /** How long a duplicate waits for the first request before it hears {@code in-progress}. By default, not at all. */
        public Builder waitFor(Duration longest) {
            duplicateWait = zeroOrMore("wait", longest);
            return this;
        }

        /**
         * How long the upstream has to answer: a protected request in full, any other with its headers. The default is
         * 60 seconds.
         */
        public Builder upstreamTimeout(Duration timeout) {
            upstreamTimeout = positive("upstream timeout", timeout);
            return this;
        }

        /** What to do with a retry of a request in doubt. The default is to ask if there is a resolver, else to hold. */
        public Builder onDoubt(OnDoubt policy) {
            onDoubt = Objects.requireNonNull(policy, "policy");
            return this;
        }

        /** The URL that says what became of a request in doubt. It gets the key and the retry's credentials. */
        public Builder resolver(URI url) {
            resolver = Origin.of("resolver", url);
            return this;
        }

        /**
         * How long a request may still take effect after it fell into doubt. For so long the gateway listens for a late
         * answer, and disbelieves a resolver's "not-happened". The default is 30 seconds.
         */
        public Builder settle(Duration delay) {
            settle = zeroOrMore("settle delay", delay);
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

        /** The most client connections; a further one is closed at once. The default is one for each 256 KiB of heap, up to 10,000. */
        public Builder maxConnections(int connections) {
            require(connections > 0, "The connection limit must be at least 1, not " + connections);
            maxConnections = connections;
            return this;
        }

        /**
         * Whether the upstream gets the client's {@code Host} header rather than its own name. By default an http
         * upstream does, so that the links it writes lead through the gateway, and an https one does not.
         */
        public Builder preserveHost(boolean preserve) {
            preserveHost = preserve;
            return this;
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
         * @throws UncheckedIOException if the address is in use or cannot be bound. The message is one line.
         */
        public Gateway start() {
            require(onDoubt != OnDoubt.ASK || resolver != null, "To ask about a request in doubt, give a resolver URL");
            require(
                    resolver == null || onDoubt == null || onDoubt == OnDoubt.ASK,
                    "A resolver is used only when the doubt policy is ask. Change the policy, or drop the resolver.");
            long needed = Budget.neededFor(rules.maxRequestBytes());
            require(
                    bufferBudget >= needed,
                    "A budget of " + bufferBudget + " bytes is too small for the request limit, which needs " + needed
                            + ". Give the JVM more heap, raise the budget or lower the limit.");
            Settings settings = new Settings(
                    host,
                    port,
                    upstream,
                    resolver,
                    trust,
                    preserveHost,
                    rules,
                    duplicateWait,
                    upstreamTimeout,
                    settle,
                    clientTimeout,
                    keepAlive,
                    drainTimeout,
                    maxConnections);
            return new Gateway(settings, new Budget(bufferBudget), operation());
        }

        /** Holds even with a resolver: that needs a retry's credentials, so each retry brings the policy with it. */
        private Operation<StoredResponse> operation() {
            Operation.Builder<StoredResponse> operation = StoredResponse.operation(semel, rules)
                    .retention(retention)
                    .waitFor(duplicateWait)
                    .whenInDoubt(onDoubt == OnDoubt.RERUN ? Doubt.rerun() : Doubt.hold());
            return (lease == null ? operation : operation.lease(lease)).build();
        }

        private static Duration positive(String setting, Duration value) {
            require(value.compareTo(Duration.ofMillis(1)) >= 0, "The " + setting + " must be at least 1 ms");
            return zeroOrMore(setting, value);
        }

        private static Duration zeroOrMore(String setting, Duration value) {
            require(!value.isNegative(), "The " + setting + " must not be negative");
            require(value.compareTo(LONGEST) <= 0, "The " + setting + " must be at most 24 hours");
            return value;
        }

        private static void require(boolean condition, String otherwise) {
            if (!condition) {
                throw new IllegalArgumentException(otherwise);
            }
        }
    }
}

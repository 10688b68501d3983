package dev.semel.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * A TCP proxy on loopback that fails on command. Point a JDBC, Redis or HTTP client at {@link #port()} to see what it
 * does when the network loses a request, loses a reply, stalls or goes away.
 *
 * <p>The relay knows no protocol. A <em>request</em> is what a client sends on one connection until the server next
 * sends something, which is the <em>reply</em>. So commands that are pipelined count as one request, and a handshake
 * counts like any other. Each connection takes two threads. All methods are safe to call from any thread.
 */
public final class Relay implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int BACKLOG = 1024;
    private static final Duration BIND_TIMEOUT = Duration.ofSeconds(10);

    /** What happens to one request and its reply. */
    public static final class Fault {
        private static final Fault NONE = new Fault(Duration.ZERO, false, Duration.ZERO, false);

        final Duration requestDelay;
        final boolean dropsRequest;
        final Duration replyDelay;
        final boolean dropsReply;

        private Fault(Duration requestDelay, boolean dropsRequest, Duration replyDelay, boolean dropsReply) {
            if (requestDelay.isNegative() || replyDelay.isNegative()) {
                throw new IllegalArgumentException(
                        "A delay cannot be negative, but was " + requestDelay.plus(replyDelay));
            }
            this.requestDelay = requestDelay;
            this.dropsRequest = dropsRequest;
            this.replyDelay = replyDelay;
            this.dropsReply = dropsReply;
        }

        /** Lets the request and its reply pass. */
        public static Fault none() {
            return NONE;
        }

        /** Drops the request, and resets the connection. */
        public static Fault dropRequest() {
            return new Fault(Duration.ZERO, true, Duration.ZERO, false);
        }

        /** Delivers the request, and resets the connection when the server begins its reply. */
        public static Fault dropReply() {
            return new Fault(Duration.ZERO, false, Duration.ZERO, true);
        }

        /** Delivers the request late, even if the client has given up by then. */
        public static Fault delayRequest(Duration delay) {
            return new Fault(delay, false, Duration.ZERO, false);
        }

        /** Delivers the request at once, and the reply late. */
        public static Fault delayReply(Duration delay) {
            return new Fault(Duration.ZERO, false, delay, false);
        }
    }

    private interface Binding<T> {
        T bind() throws IOException;
    }

    private record PendingFault(String bytes, Fault fault, CompletableFuture<Void> seen) {}

    private final InetSocketAddress target;
    private final ListeningPort listeningPort;

    // Guarded by this.
    private final Set<RelayedConnection> connections = new HashSet<>();
    private final List<PendingFault> pendingFaults = new ArrayList<>();
    private Supplier<Fault> faults = Fault::none;
    private boolean blackHole;
    private long roundTrips;

    private Relay(InetSocketAddress target) throws IOException {
        this.target = target;
        this.listeningPort = new ListeningPort();
    }

    /**
     * Starts a relay to a server, on a free port.
     *
     * @throws UncheckedIOException if it cannot listen
     */
    public static Relay to(String host, int port) {
        try {
            Relay relay = new Relay(new InetSocketAddress(host, port));
            relay.listeningPort.open();
            return relay;
        } catch (IOException e) {
            throw new UncheckedIOException("The relay could not listen on " + LOOPBACK, e);
        }
    }

    /** Returns the address that clients connect to: {@code 127.0.0.1}. */
    public String host() {
        return LOOPBACK;
    }

    /** Returns the port that clients connect to. It never changes. */
    public int port() {
        return listeningPort.port;
    }

    /** Resets every open connection. New ones are accepted as before. */
    public synchronized void cut() {
        List.copyOf(connections).forEach(RelayedConnection::reset);
    }

    /** Acts like a stopped server until {@link #restore()}: resets open connections and refuses new ones. */
    public void refuse() {
        listeningPort.shut();
        cut();
    }

    /**
     * Acts like a network partition until {@link #restore()}: connections open and stay open, but nothing passes either
     * way. As with TCP, what was sent meanwhile arrives afterwards; to lose it, call {@link #cut()} first.
     */
    public synchronized void blackHole() {
        blackHole = true;
    }

    /** Delays every request until {@link #restore()}. Short for {@link #onEveryRequest} with one fault. */
    public void delay(Duration delay) {
        Fault fault = Fault.delayRequest(delay);
        onEveryRequest(() -> fault);
    }

    /** Loses the next request on any connection. The result is done once that request has been seen. */
    public Future<Void> dropNextRequest() {
        return onNextRequest("", Fault.dropRequest());
    }

    /** Delivers the next request on any connection and loses its reply. The result is done once it has been seen. */
    public Future<Void> dropNextReply() {
        return onNextRequest("", Fault.dropReply());
    }

    /**
     * Applies a fault once, to the next request that contains some text, such as {@code COMMIT}. The text is looked for
     * as UTF-8 within each read from the client, so it is not found under TLS, and what the client sent in earlier
     * reads has already passed.
     *
     * @return done once that request has been seen, so that a test can assert that the fault was applied
     */
    public synchronized Future<Void> onNextRequest(String containing, Fault fault) {
        String bytes = new String(containing.getBytes(UTF_8), ISO_8859_1);
        PendingFault pending =
                new PendingFault(bytes, Objects.requireNonNull(fault, "fault"), new CompletableFuture<>());
        pendingFaults.add(pending);
        return pending.seen;
    }

    /** Asks for a fault for each request until {@link #restore()}. The supplier is called by one thread at a time. */
    public synchronized void onEveryRequest(Supplier<Fault> faults) {
        this.faults = Objects.requireNonNull(faults, "faults");
    }

    /**
     * Ends refusing and the black hole, and forgets every fault that was not applied yet.
     *
     * @throws IllegalStateException if the relay is closed
     */
    public void restore() {
        synchronized (this) {
            pendingFaults.clear();
            faults = Fault::none;
            blackHole = false;
            notifyAll();
        }
        listeningPort.open();
    }

    /** Returns how many requests clients have begun on all connections, since the start or {@link #resetRoundTrips()}. */
    public synchronized long roundTrips() {
        return roundTrips;
    }

    /** Counts from zero again, as after warming up a pool. */
    public synchronized void resetRoundTrips() {
        roundTrips = 0;
    }

    /** Resets every connection and frees the port. */
    @Override
    public void close() {
        listeningPort.remove();
        cut();
    }

    /** Returns the fault for bytes that a client sent. */
    synchronized Fault faultFor(byte[] bytes, int length, boolean beginsRequest) {
        if (beginsRequest) {
            roundTrips++;
        }
        String text = pendingFaults.isEmpty() ? "" : new String(bytes, 0, length, ISO_8859_1);
        for (Iterator<PendingFault> waiting = pendingFaults.iterator(); waiting.hasNext(); ) {
            PendingFault pending = waiting.next();
            if (pending.bytes.isEmpty() ? beginsRequest : text.contains(pending.bytes)) {
                waiting.remove();
                pending.seen.complete(null);
                return pending.fault;
            }
        }
        return beginsRequest ? faults.get() : Fault.NONE;
    }

    /** Blocks while there is a black hole, unless the connection has ended. */
    synchronized void awaitEndOfBlackHole(RelayedConnection connection) throws InterruptedException {
        while (blackHole && connections.contains(connection)) {
            wait();
        }
    }

    synchronized void forget(RelayedConnection connection) {
        connections.remove(connection);
        notifyAll();
    }

    private synchronized void admit(Socket client) {
        RelayedConnection connection = new RelayedConnection(this, client, target);
        connections.add(connection);
        connection.start();
    }

    /** The port. While it is shut, a socket that does not listen holds it, so that nothing else can take it. */
    private final class ListeningPort {
        final int port;
        private Socket placeholder;
        private ServerSocket listener = new ServerSocket();
        private Thread acceptor = new Thread(() -> {});
        private boolean removed;

        ListeningPort() throws IOException {
            listener.close();
            placeholder = hold(0);
            port = placeholder.getLocalPort();
        }

        synchronized void open() {
            if (removed) {
                throw new IllegalStateException("The relay is closed");
            }
            if (!listener.isClosed()) {
                return;
            }
            try {
                ServerSocket opened = onceFree(this::listen);
                listener = opened;
                acceptor = RelayedConnection.spawn(() -> accept(opened));
            } catch (IOException e) {
                throw new UncheckedIOException("The relay could not listen on port " + port, e);
            }
        }

        synchronized void shut() {
            if (listener.isClosed()) {
                return;
            }
            try {
                stopListening();
                placeholder = onceFree(() -> hold(port));
            } catch (IOException e) {
                throw new UncheckedIOException("The relay could not keep port " + port, e);
            }
        }

        synchronized void remove() {
            removed = true;
            try {
                stopListening();
                placeholder.close();
            } catch (IOException e) {
                throw new UncheckedIOException("The relay could not free port " + port, e);
            }
        }

        /** The system keeps listening until the thread that is blocked in accept has left it. */
        private void stopListening() throws IOException {
            listener.close();
            try {
                acceptor.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }

        private void accept(ServerSocket from) {
            try {
                while (true) {
                    admit(from.accept());
                }
            } catch (IOException e) {
                if (!from.isClosed()) {
                    throw new UncheckedIOException("The relay on port " + port + " stopped accepting", e);
                }
            }
        }

        @SuppressWarnings("AddressSelection") // Always IPv4, so that host() fits into a URL as it is.
        private static InetSocketAddress loopback(int port) {
            return new InetSocketAddress(LOOPBACK, port);
        }

        /** A child process has a copy of every socket while it starts, which keeps a closed one listening. */
        private static <T> T onceFree(Binding<T> binding) throws IOException {
            long end = System.nanoTime() + BIND_TIMEOUT.toNanos();
            while (true) {
                try {
                    return binding.bind();
                } catch (BindException taken) {
                    if (System.nanoTime() - end > 0) {
                        throw taken;
                    }
                    LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
                }
            }
        }

        private ServerSocket listen() throws IOException {
            ServerSocket socket = new ServerSocket();
            socket.setReuseAddress(true);
            placeholder.close();
            socket.bind(loopback(port), BACKLOG);
            return socket;
        }

        private static Socket hold(int port) throws IOException {
            Socket socket = new Socket();
            socket.setReuseAddress(true);
            socket.bind(loopback(port));
            return socket;
        }
    }
}

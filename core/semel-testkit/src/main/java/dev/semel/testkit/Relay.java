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
    private static final Duration LONGEST_BIND = Duration.ofSeconds(10);

    /** What happens to one request and its reply. */
    public static final class Fault {
        private static final Fault NONE = new Fault(Duration.ZERO, false, Duration.ZERO, false);

        final Duration requestDelay;
        final boolean dropsRequest;
        final Duration replyDelay;
        final boolean dropsReply;

        private Fault(Duration requestDelay, boolean dropsRequest, Duration replyDelay, boolean dropsReply) {
            this.requestDelay = notNegative(requestDelay);
            this.dropsRequest = dropsRequest;
            this.replyDelay = notNegative(replyDelay);
            this.dropsReply = dropsReply;
        }

        /** Both pass untouched. */
        public static Fault none() {
            return NONE;
        }

        /** The request never arrives, and the connection is reset. */
        public static Fault dropRequest() {
            return new Fault(Duration.ZERO, true, Duration.ZERO, false);
        }

        /** The request arrives. When the server begins its reply, the connection is reset instead. */
        public static Fault dropReply() {
            return new Fault(Duration.ZERO, false, Duration.ZERO, true);
        }

        /** The request arrives late, even if the client has given up by then. */
        public static Fault delayRequest(Duration delay) {
            return new Fault(delay, false, Duration.ZERO, false);
        }

        /** The request arrives at once, and the reply late. */
        public static Fault delayReply(Duration delay) {
            return new Fault(Duration.ZERO, false, delay, false);
        }
    }

    private interface Binding<T> {
        T bind() throws IOException;
    }

    private record Trap(String bytes, Fault fault, CompletableFuture<Void> sprung) {}

    private final InetSocketAddress target;
    private final Door door;

    // Guarded by this.
    private final Set<RelayedConnection> connections = new HashSet<>();
    private final List<Trap> traps = new ArrayList<>();
    private Supplier<Fault> faults = Fault::none;
    private boolean blackHole;
    private long roundTrips;

    private Relay(InetSocketAddress target) throws IOException {
        this.target = target;
        this.door = new Door();
    }

    /**
     * Starts a relay to a server, on a free port.
     *
     * @throws UncheckedIOException if it cannot listen
     */
    public static Relay to(String host, int port) {
        try {
            Relay relay = new Relay(new InetSocketAddress(host, port));
            relay.door.open();
            return relay;
        } catch (IOException e) {
            throw new UncheckedIOException("The relay could not listen on " + LOOPBACK, e);
        }
    }

    /** The address that clients connect to: {@code 127.0.0.1}. */
    public String host() {
        return LOOPBACK;
    }

    /** The port that clients connect to. It never changes. */
    public int port() {
        return door.port;
    }

    /** Resets every open connection. New ones are accepted as before. */
    public synchronized void cut() {
        List.copyOf(connections).forEach(RelayedConnection::reset);
    }

    /** Acts like a stopped server until {@link #restore()}: resets open connections and refuses new ones. */
    public void refuse() {
        door.shut();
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
     * @return done once that request has been seen, so that a test can assert that the fault struck
     */
    public synchronized Future<Void> onNextRequest(String containing, Fault fault) {
        String bytes = new String(containing.getBytes(UTF_8), ISO_8859_1);
        Trap trap = new Trap(bytes, Objects.requireNonNull(fault, "fault"), new CompletableFuture<>());
        traps.add(trap);
        return trap.sprung;
    }

    /** Asks for a fault for each request until {@link #restore()}. The supplier is called by one thread at a time. */
    public synchronized void onEveryRequest(Supplier<Fault> faults) {
        this.faults = Objects.requireNonNull(faults, "faults");
    }

    /**
     * Ends refusing and the black hole, and forgets every fault that has not struck yet.
     *
     * @throws IllegalStateException if the relay is closed
     */
    public void restore() {
        synchronized (this) {
            traps.clear();
            faults = Fault::none;
            blackHole = false;
            notifyAll();
        }
        door.open();
    }

    /** How many requests clients have begun, on all connections, since the start or {@link #resetRoundTrips()}. */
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
        door.remove();
        cut();
    }

    /** Decides the fate of bytes that a client sent. */
    synchronized Fault faultFor(byte[] bytes, int length, boolean beginsRequest) {
        if (beginsRequest) {
            roundTrips++;
        }
        String text = traps.isEmpty() ? "" : new String(bytes, 0, length, ISO_8859_1);
        for (Iterator<Trap> waiting = traps.iterator(); waiting.hasNext(); ) {
            Trap trap = waiting.next();
            if (trap.bytes.isEmpty() ? beginsRequest : text.contains(trap.bytes)) {
                waiting.remove();
                trap.sprung.complete(null);
                return trap.fault;
            }
        }
        return beginsRequest ? faults.get() : Fault.NONE;
    }

    /** Blocks while there is a black hole, unless the connection has ended. */
    synchronized void awaitPassage(RelayedConnection connection) throws InterruptedException {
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

    private static Duration notNegative(Duration delay) {
        if (delay.isNegative()) {
            throw new IllegalArgumentException("A delay cannot be negative, but was " + delay);
        }
        return delay;
    }

    /** The port. While it is shut, a socket that does not listen holds it, so that nothing else can take it. */
    private final class Door {
        final int port;
        private Socket placeholder;
        private ServerSocket listener = new ServerSocket();
        private Thread acceptor = new Thread(() -> {});
        private boolean removed;

        Door() throws IOException {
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
            long end = System.nanoTime() + LONGEST_BIND.toNanos();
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

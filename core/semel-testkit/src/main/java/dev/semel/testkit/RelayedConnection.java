package dev.semel.testkit;

import dev.semel.testkit.Relay.Fault;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** One client's connection through a {@link Relay}, with a thread for each direction. */
final class RelayedConnection {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final Relay relay;
    private final Socket client;
    private final Socket server = new Socket();
    private final InetSocketAddress target;
    private final AtomicBoolean clientsTurn = new AtomicBoolean(true);
    private final AtomicReference<Fault> replyFault = new AtomicReference<>(Fault.none());
    private final AtomicInteger openDirections = new AtomicInteger(2);
    private final CountDownLatch ended = new CountDownLatch(1);

    RelayedConnection(Relay relay, Socket client, InetSocketAddress target) {
        this.relay = relay;
        this.client = client;
        this.target = target;
    }

    static Thread spawn(Runnable task) {
        Thread thread = new Thread(task, "semel-relay");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    void start() {
        forward(() -> {
            server.connect(target);
            server.setTcpNoDelay(true);
            client.setTcpNoDelay(true);
            forward(() -> copy(server, client, this::passReply));
            copy(client, server, this::passRequest);
        });
    }

    private boolean passRequest(byte[] bytes, int length) throws InterruptedException {
        Fault fault = relay.faultFor(bytes, length, clientsTurn.getAndSet(false));
        pause(fault.requestDelay);
        if (fault.dropsReply || !fault.replyDelay.isZero()) {
            replyFault.set(fault);
        }
        return !fault.dropsRequest;
    }

    private boolean passReply(byte[] bytes, int length) throws InterruptedException {
        Fault fault = replyFault.getAndSet(Fault.none());
        pause(fault.replyDelay);
        clientsTurn.set(true);
        return !fault.dropsReply;
    }

    private void copy(Socket from, Socket to, Filter filter) throws IOException, InterruptedException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
            if (!filter.pass(buffer, length)) {
                reset();
                return;
            }
            relay.awaitEndOfBlackHole(this);
            to.getOutputStream().write(buffer, 0, length);
        }
        relay.awaitEndOfBlackHole(this);
        to.shutdownOutput();
        if (openDirections.decrementAndGet() == 0) {
            end(false);
        }
    }

    private void pause(Duration delay) throws InterruptedException {
        if (!delay.isZero()) {
            boolean unused = ended.await(TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
        }
    }

    /** When one side fails, the other is reset, though not through a black hole. */
    private void forward(Direction direction) {
        spawn(() -> {
            try {
                try {
                    direction.run();
                } catch (IOException broken) {
                    relay.awaitEndOfBlackHole(this);
                    reset();
                }
            } catch (InterruptedException e) {
                reset();
            } catch (RuntimeException e) {
                reset();
                throw e;
            }
        });
    }

    void reset() {
        end(true);
    }

    private void end(boolean abruptly) {
        // Both are marked before either closes, because closing one wakes a thread that closes the other.
        if (abruptly) {
            quietly(() -> client.setSoLinger(true, 0));
            quietly(() -> server.setSoLinger(true, 0));
        }
        quietly(server::close);
        quietly(client::close);
        ended.countDown();
        relay.forget(this);
    }

    private static void quietly(SocketAction action) {
        try {
            action.run();
        } catch (IOException alreadyClosed) {
            // The connection is ending either way.
        }
    }

    private interface Filter {
        /** Waits as long as the bytes are delayed, and tells whether they pass. */
        boolean pass(byte[] bytes, int length) throws InterruptedException;
    }

    private interface Direction {
        void run() throws IOException, InterruptedException;
    }

    private interface SocketAction {
        void run() throws IOException;
    }
}

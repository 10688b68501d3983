package dev.semel.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP proxy on loopback that limits the bandwidth that its connections share, or adds latency to each. */
public final class SlowLink implements AutoCloseable {
    private static final int PACKET_BYTES = 8 * 1024;
    private static final int UNLIMITED_PACKET_BYTES = 128 * 1024;

    private final ServerSocket listener;
    private final int target;
    private final long bitsPerSecond;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Direction up;
    private final Direction down = new Direction(Duration.ZERO);

    /** Starts to forward to a port on loopback. */
    public SlowLink(int target, long bitsPerSecond) {
        this(target, bitsPerSecond, Duration.ZERO);
    }

    /** Starts a link that delays all that clients send, however much of it is on its way. */
    public static SlowLink withLatency(int target, Duration latency) {
        return new SlowLink(target, Long.MAX_VALUE, latency);
    }

    private SlowLink(int target, long bitsPerSecond, Duration latency) {
        this.up = new Direction(latency);
        this.target = target;
        this.bitsPerSecond = bitsPerSecond;
        try {
            listener = new ServerSocket(0, 500, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** How many bytes have passed, in both directions. */
    public long bytesCarried() {
        return up.carried.get() + down.carried.get();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = keep(listener.accept());
                Socket server = keep(new Socket(InetAddress.getLoopbackAddress(), target));
                start(() -> up.carry(client, server));
                start(() -> down.carry(server, client));
            }
        } catch (IOException closed) {
            close();
        }
    }

    private Socket keep(Socket socket) throws IOException {
        sockets.add(socket);
        socket.setTcpNoDelay(true);
        return socket;
    }

    private static void start(Runnable work) {
        Thread thread = new Thread(work, "slow-link");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        try {
            listener.close();
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class Direction {
        private final AtomicLong freeAt = new AtomicLong(System.nanoTime());
        private final AtomicLong carried = new AtomicLong();

        private final Duration latency;

        Direction(Duration latency) {
            this.latency = latency;
        }

        void carry(Socket from, Socket to) {
            byte[] packet = new byte[bitsPerSecond == Long.MAX_VALUE ? UNLIMITED_PACKET_BYTES : PACKET_BYTES];
            try (InputStream in = from.getInputStream();
                    OutputStream out = latency.isZero()
                            ? to.getOutputStream()
                            : new DelayedOutput(to.getOutputStream(), latency)) {
                for (int length = in.read(packet); length >= 0; length = in.read(packet)) {
                    long now = System.nanoTime();
                    long nanos = TimeUnit.SECONDS.toNanos(8L * length) / bitsPerSecond;
                    TimeUnit.NANOSECONDS.sleep(
                            freeAt.updateAndGet(free -> Math.max(free, now) + nanos) - System.nanoTime());
                    out.write(packet, 0, length);
                    carried.addAndGet(length);
                }
            } catch (IOException | InterruptedException ended) {
                // Both sockets are closed by now, which is how either end notices.
            }
        }
    }
}

package dev.semel.torture.node;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/**
 * A node's connection to the clients and the bank: lines of words, many in flight at once.
 *
 * <pre>
 * from the node                             to the node
 * ready NODE HTTP-PORT
 * answer TRY STATUS TEXT                    order TRY ORDER KIND ACTION SENT-AT
 * charge CALL ORDER LEG REFERENCE SENT-AT   bank CALL VERDICT NUMBER
 * find CALL ORDER REFERENCE
 * conflict ORDER
 * unfinished ORDER...                       unfinished
 * </pre>
 */
final class ControlConnection {
    private final Socket socket;
    private final BlockingQueue<String> unsent = new LinkedBlockingQueue<>();

    ControlConnection(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        new Thread(this::write, "wire").start();
    }

    void send(String line) {
        unsent.add(line);
    }

    /** Passes on the words of each line, until the connection ends. */
    void listen(Consumer<String[]> listener) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            listener.accept(line.split(" "));
        }
    }

    private void write() {
        try {
            while (true) {
                List<String> lines = new ArrayList<>(List.of(unsent.take()));
                unsent.drainTo(lines);
                socket.getOutputStream().write((String.join("\n", lines) + "\n").getBytes(US_ASCII));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}

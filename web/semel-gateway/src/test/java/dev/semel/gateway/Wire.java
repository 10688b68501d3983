package dev.semel.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Either end of a connection, for tests that need to say exactly which bytes go when. */
final class Wire implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: (\\d+)");

    private final Socket socket;
    private final InputStream in;

    /** What a server does with each connection. */
    interface Script {
        void run(Wire connection) throws Exception;
    }

    Wire(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout((int) GatewayFixture.TIMEOUT.toMillis());
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** With a small receive buffer, so that a client that stops reading is soon felt. */
    static Wire to(int port) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(64 * 1024);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        return new Wire(socket);
    }

    void send(String text) throws IOException {
        send(text.getBytes(ISO_8859_1));
    }

    void send(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    void sendHead(String firstLine, String... headers) throws IOException {
        send(firstLine + "\r\n" + String.join("\r\n", headers) + (headers.length == 0 ? "\r\n" : "\r\n\r\n"));
    }

    void sendChunk(String text) throws IOException {
        send(Integer.toHexString(text.length()) + "\r\n" + text + "\r\n");
    }

    void respond(int status, String body) throws IOException {
        send("HTTP/1.1 " + status + " Whatever\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
    }

    String readHead() throws IOException {
        return readThrough("\r\n\r\n");
    }

    /** A head and the body that it gives the length of. */
    String readMessage() throws IOException {
        String head = readHead();
        Matcher length = LENGTH.matcher(head);
        return head + (length.find() ? new String(read(Integer.parseInt(length.group(1))), ISO_8859_1) : "");
    }

    String readThrough(String ending) throws IOException {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(ending, Math.max(0, text.length() - ending.length())) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException("Closed after: " + text);
            }
            text.append((char) next);
        }
        return text.toString();
    }

    byte[] read(int count) throws IOException {
        return in.readNBytes(count);
    }

    String readRest() throws IOException {
        return new String(in.readAllBytes(), ISO_8859_1);
    }

    /** Waits until the peer closes or resets the connection, and fails if it does not. */
    void awaitClose() throws IOException {
        try {
            in.transferTo(OutputStream.nullOutputStream());
        } catch (SocketException reset) {
            close();
        }
    }

    void reset() throws IOException {
        socket.setSoLinger(true, 0);
        close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}

package dev.semel.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A loopback server on bare sockets, so that a handler can see a hang-up or say something that is not HTTP. */
final class Server implements AutoCloseable {
    /** A request that has arrived whole. Header names are in lower case. */
    record Call(
            String method,
            String path,
            Map<String, String> headers,
            String body,
            boolean bodyCameWithHead,
            Socket socket) {
        String header(String name) {
            return headers.getOrDefault(name, "");
        }

        String key() {
            return header("idempotency-key");
        }

        boolean hangsUpWithin(int millis) throws IOException {
            socket.setSoTimeout(millis);
            try {
                return socket.getInputStream().read() < 0;
            } catch (SocketTimeoutException stillThere) {
                return false;
            } catch (IOException reset) {
                return true;
            }
        }
    }

    /** Returns the response as it goes on the wire. */
    interface Handler {
        String answer(Call call) throws Exception;
    }

    final List<Call> calls = new CopyOnWriteArrayList<>();

    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    Server(Handler handler) throws IOException {
        this(handler, false);
    }

    Server(Handler handler, boolean oneAtATime) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket socket = listener.accept();
                if (oneAtATime) {
                    serve(socket, handler);
                } else {
                    threads.execute(() -> serve(socket, handler));
                }
            }
        });
    }

    static String reply(int status, String body, String... headers) {
        return Stream.concat(Stream.of(headers), Stream.of("Content-Length: " + body.getBytes(UTF_8).length))
                .collect(Collectors.joining("\r\n", "HTTP/1.1 " + status + " Whatever\r\n", "\r\n\r\n" + body));
    }

    URI url(String path) {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort() + path);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void serve(Socket socket, Handler handler) {
        try (socket) {
            InputStream in = new BufferedInputStream(socket.getInputStream());
            String[] start = line(in).split(" ", -1);
            Map<String, String> headers = new HashMap<>();
            for (String line = line(in); !line.isEmpty(); line = line(in)) {
                String[] header = line.split(": ", 2);
                headers.merge(header[0].toLowerCase(Locale.ROOT), header[1], (one, other) -> one + ", " + other);
            }
            int length = Integer.parseInt(headers.getOrDefault("content-length", "0"));
            boolean whole = in.available() >= length;
            byte[] body = in.readNBytes(length);
            if (body.length == length) {
                Call call = new Call(start[0], start[1], headers, new String(body, UTF_8), whole, socket);
                calls.add(call);
                socket.getOutputStream().write(handler.answer(call).getBytes(UTF_8));
            }
        } catch (IOException | InterruptedException gone) {
            // The client hung up, or the test is over.
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new EOFException();
            }
            line.append((char) c);
        }
        return line.toString().replace("\r", "");
    }
}

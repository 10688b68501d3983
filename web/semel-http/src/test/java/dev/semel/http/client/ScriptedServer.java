package dev.semel.http.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ServerSocketFactory;

/** A loopback server that meets each request with the next step of a script, and repeats the last step. */
final class ScriptedServer implements AutoCloseable {
    record ReceivedRequest(String method, String target, Map<String, String> headers, String body) {
        String key() {
            return headers.get("Idempotency-Key");
        }
    }

    interface Step {
        void play(Socket socket) throws IOException;
    }

    static final String REPLAYED = "Idempotent-Replayed: true";

    /** Reads the request and closes the connection. */
    static final Step HANG_UP = Socket::close;

    /** Reads the request and says nothing until the client leaves. */
    static final Step STALL = socket -> socket.getInputStream().readAllBytes();

    final List<ReceivedRequest> received = new CopyOnWriteArrayList<>();

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private List<Step> script = List.of(HANG_UP);

    ScriptedServer() {
        this(ServerSocketFactory.getDefault());
    }

    ScriptedServer(ServerSocketFactory sockets) {
        try {
            listener = sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.submit(() -> {
            while (true) {
                Socket socket = listener.accept();
                threads.submit(() -> serve(socket));
            }
        });
    }

    static Step answer(int status, String body, String... headers) {
        return raw(head(status, body.length(), headers) + body);
    }

    static Step answer(int status) {
        return answer(status, "");
    }

    static Step problem(int status, String code, String... more) {
        String body =
                "{\"error\":{\"code\":\"other\"},\"status\":%d,\"type\":\"urn:semel:problem:%s\",\"code\":\"%s\"%s}"
                        .formatted(status, code, code, String.join("", more));
        return answer(status, body, "Content-Type: application/problem+json", "Location: /payments/7");
    }

    /** Sends the headers and half the body, then plays another step. */
    static Step halfAnswer(int status, Step then) {
        return socket -> {
            raw(head(status, 8) + "half").play(socket);
            then.play(socket);
        };
    }

    static Step raw(String bytes) {
        return socket -> socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    }

    private static String head(int status, int length, String... headers) {
        StringBuilder head = new StringBuilder("HTTP/1.1 " + status + " X\r\nConnection: close\r\n");
        for (String header : headers) {
            head.append(header).append("\r\n");
        }
        return head + "Content-Length: " + length + "\r\n\r\n";
    }

    /** Replaces the script, and forgets earlier requests. */
    synchronized void plays(Step... steps) {
        script = List.of(steps);
        received.clear();
    }

    int port() {
        return listener.getLocalPort();
    }

    URI uri() {
        return URI.create("http://127.0.0.1:" + port() + "/payments?token=secret");
    }

    HttpRequest.Builder request(String method) {
        String body = List.of("GET", "HEAD", "OPTIONS").contains(method) ? "" : "pay 5";
        return HttpRequest.newBuilder(uri()).method(method, HttpRequest.BodyPublishers.ofString(body));
    }

    HttpRequest post() {
        return request("POST").build();
    }

    private Void serve(Socket socket) throws IOException {
        try (socket) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            String[] requestLine = in.readLine().split(" ", 3);
            Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            for (String line = in.readLine(); !line.isEmpty(); line = in.readLine()) {
                String[] header = line.split(": ", 2);
                headers.put(header[0], header[1]);
            }
            StringBuilder body = new StringBuilder();
            for (int left = Integer.parseInt(headers.getOrDefault("Content-Length", "0")); left > 0; left--) {
                body.append((char) in.read());
            }
            stepFor(new ReceivedRequest(requestLine[0], requestLine[1], headers, body.toString()))
                    .play(socket);
        }
        return null;
    }

    private synchronized Step stepFor(ReceivedRequest arrival) {
        received.add(arrival);
        return script.get(Math.min(received.size(), script.size()) - 1);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}

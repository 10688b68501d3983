package dev.semel.bench.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.servlet.FormToken;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import org.springframework.context.ApplicationContext;

/** Sends requests on the calling thread, over connections that stay open. It shares the machine, so it is plain. */
record Browser(String base) {
    static final String KEY = "Idempotency-Key";

    /** A visitor who has seen a form before. */
    private static final String COOKIE = "semel_visitor=0123456789abcdefghijkl";

    private static final String BOUNDARY = "----FormBoundary7MA4YWxkTrZu0gW";

    static {
        // By default only five connections to a server stay open.
        System.setProperty("http.maxConnections", "64");
    }

    static Browser of(ApplicationContext application, String prefix) {
        return new Browser(
                "http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port") + prefix);
    }

    void postJson(String path, String key, byte[] body) throws IOException {
        send(path, key, "application/json", body);
    }

    /** Sends a body that {@link #multipart} made. */
    void upload(String path, String key, byte[] body) throws IOException {
        send(path, key, "multipart/form-data; boundary=" + BOUNDARY, body);
    }

    /** Returns a multipart body that holds one file. */
    static byte[] multipart(byte[] file) {
        return ("--" + BOUNDARY + "\r\nContent-Disposition: form-data; name=\"file\"; filename=\"scan.jpg\"\r\n"
                        + "Content-Type: image/jpeg\r\n\r\n" + new String(file, ISO_8859_1) + "\r\n--" + BOUNDARY
                        + "--\r\n")
                .getBytes(ISO_8859_1);
    }

    private void send(String path, String key, String type, byte[] body) throws IOException {
        HttpURLConnection request = post(path, type);
        request.setRequestProperty("Authorization", "Bearer 0123456789abcdefghij0123456789abcdefghij");
        request.setRequestProperty(KEY, key);
        try (OutputStream out = request.getOutputStream()) {
            out.write(body);
        }
        answerOf(request, HttpURLConnection.HTTP_OK);
    }

    /** Gets a new token, and submits these fields with it. */
    void submit(String path, byte[] fields) throws IOException {
        byte[] token = answerOf(open(path), HttpURLConnection.HTTP_OK);
        HttpURLConnection request = post(path, "application/x-www-form-urlencoded");
        try (OutputStream out = request.getOutputStream()) {
            out.write((FormToken.FIELD + "=" + new String(token, US_ASCII) + "&").getBytes(US_ASCII));
            out.write(fields);
        }
        answerOf(request, HttpURLConnection.HTTP_SEE_OTHER);
    }

    private HttpURLConnection post(String path, String type) throws IOException {
        HttpURLConnection request = open(path);
        request.setDoOutput(true);
        request.setRequestProperty("Content-Type", type);
        return request;
    }

    private HttpURLConnection open(String path) throws IOException {
        HttpURLConnection request =
                (HttpURLConnection) URI.create(base + path).toURL().openConnection(Proxy.NO_PROXY);
        request.setInstanceFollowRedirects(false);
        request.setReadTimeout(60_000);
        request.setRequestProperty("Accept", "*/*");
        request.setRequestProperty("Cookie", COOKIE);
        return request;
    }

    private static byte[] answerOf(HttpURLConnection request, int status) throws IOException {
        if (request.getResponseCode() != status) {
            throw new IOException(request.getURL() + " answered " + request.getResponseCode() + ".");
        }
        try (InputStream in = request.getInputStream()) {
            return in.readAllBytes();
        }
    }
}

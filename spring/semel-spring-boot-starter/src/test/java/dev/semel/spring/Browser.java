package dev.semel.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.CookieManager;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A client of the {@link WebShop} or of a {@link WebApp}, with cookies of its own. */
public final class Browser {
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .cookieHandler(new CookieManager())
            .build();
    private final Function<String, URI> addresses;
    private final Map<String, String> headers;

    public Browser() {
        this(WebShop::uri, Map.of());
    }

    public Browser(String user) {
        this(
                WebShop::uri,
                Map.of(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8))));
    }

    Browser(Function<String, URI> addresses, Map<String, String> headers) {
        this.addresses = addresses;
        this.headers = headers;
    }

    public HttpResponse<String> get(String path) {
        return send(request(path)).join();
    }

    /** A GET as a real browser sends it for a page. */
    public HttpResponse<String> navigate(String path) {
        return send(request(path).header("Accept", "text/html").header("Sec-Fetch-Mode", "navigate"))
                .join();
    }

    public HttpResponse<String> post(String path, String key, String json) {
        return startPost(path, key, json).join();
    }

    /** An empty key is left out. */
    public CompletableFuture<HttpResponse<String>> startPost(String path, String key, String json) {
        HttpRequest.Builder request = request(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json));
        return send(key.isEmpty() ? request : request.header("Idempotency-Key", key));
    }

    public HttpResponse<String> submit(String path, Map<String, String> hidden, String fields) {
        StringBuilder body = new StringBuilder(fields);
        hidden.forEach(
                (name, value) -> body.append('&').append(name).append('=').append(URLEncoder.encode(value, UTF_8)));
        return send(request(path)
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString(body.toString())))
                .join();
    }

    /** The status, and whether it is a replay or which problem it is. */
    public static String summary(HttpResponse<String> response) {
        Matcher code = Pattern.compile("\"code\":\"([a-z-]+)\"").matcher(response.body());
        boolean problem =
                response.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json");
        return response.statusCode()
                + (response.headers().firstValue("Idempotent-Replayed").isPresent() ? " replayed" : "")
                + (problem && code.find() ? " " + code.group(1) : "");
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(addresses.apply(path)).timeout(Duration.ofMinutes(2));
        headers.forEach(request::header);
        return request;
    }

    private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}

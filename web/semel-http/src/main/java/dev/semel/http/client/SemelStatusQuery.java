package dev.semel.http.client;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * Asks Semel's status route. Only "running" stops the client from sending, because the key makes a resend safe and a
 * resend does more: it fetches the body, triggers a resolver, and checks that the key's record belongs to this request.
 */
final class SemelStatusQuery implements StatusQuery {
    private static final int MAX_REPLY_BYTES = 64 * 1024;
    private static final Pattern PATH = Pattern.compile("/([\\w.~!$&'()*+,;=:@/-]|%\\p{XDigit}{2})*+");

    /** Any other header may be the credential or name the caller, so all others are passed on. */
    private static final Pattern CONTENT_HEADERS = Pattern.compile(
            "(?i)(content|accept)-.*|accept|range|if-(match|none-match|modified-since|unmodified-since|range)");

    private final Transport transport;
    private final String path;

    SemelStatusQuery(HttpClient http, String path) {
        if (!PATH.matcher(path).matches()) {
            throw new IllegalArgumentException("Give the route as a path, such as /_semel/keys/, but was: " + path);
        }
        this.transport = new Transport(http, MAX_REPLY_BYTES);
        this.path = path.endsWith("/") ? path : path + "/";
    }

    @Override
    public Answer ask(Question question) throws InterruptedException {
        if (question.key().isEmpty()) {
            return Answer.sendAgain();
        }
        Reply reply = transport
                .send(statusRequest(question.request(), question.key().get()), question.timeout())
                .reply();
        boolean running =
                reply != null && reply.status() == 200 && reply.member("state").equals("running");
        return running ? Answer.askAgain() : Answer.sendAgain();
    }

    private HttpRequest statusRequest(HttpRequest original, String key) {
        // Dots are encoded so that no key reads as a relative path.
        String segment = URLEncoder.encode(key, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace(".", "%2E");
        URI origin = original.uri();
        return HttpRequest.newBuilder(
                        original,
                        (name, value) -> !CONTENT_HEADERS.matcher(name).matches())
                .uri(URI.create(origin.getScheme() + "://" + origin.getRawAuthority() + path + segment))
                .expectContinue(false)
                .GET()
                .build();
    }
}

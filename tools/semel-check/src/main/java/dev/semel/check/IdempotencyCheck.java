package dev.semel.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.check.internal.checks.ChangedBody;
import dev.semel.check.internal.checks.CheckRun;
import dev.semel.check.internal.checks.Plan;
import dev.semel.check.internal.http.Header;
import dev.semel.check.internal.http.Origin;
import dev.semel.check.internal.http.Request;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Tests from outside whether an HTTP endpoint is safe to retry, whatever it is built with.
 *
 * <p><b>The requests have real effects</b>, so point it at a test system. It sends a bounded number, only to the URLs
 * that it was given, and follows no redirect. The method decides what is checked: the handling of idempotency keys for
 * POST and PATCH, the state after a repeat for PUT and DELETE, and for every method that GET, HEAD and OPTIONS at the
 * same URL behave as HTTP requires.
 *
 * <p>Immutable. Every run uses new keys.
 */
public final class IdempotencyCheck {
    private final Plan plan;

    private IdempotencyCheck(Plan plan) {
        this.plan = plan;
    }

    /**
     * Returns a builder for a request that succeeds at this URL. A user and password in the URL are sent as Basic
     * credentials.
     *
     * @throws IllegalArgumentException unless it is an http or https URL with a host
     */
    public static Builder builder(URI url) {
        return new Builder(url);
    }

    /**
     * Sends the requests and judges the responses, which takes a few seconds.
     *
     * @throws java.io.UncheckedIOException if the request as given gets no response
     * @throws java.util.concurrent.CancellationException if the thread is interrupted
     */
    public Report run() {
        return run(line -> {});
    }

    /**
     * Runs as {@link #run()} does, and reports progress as lines of text on the calling thread. The first line comes
     * before any request, and gives the maximum number of requests. Another follows as each check starts.
     */
    public Report run(Consumer<String> progress) {
        return new Report(new CheckRun(plan, progress).run());
    }

    /** Describes a request, and how to test it. An invalid argument causes an {@link IllegalArgumentException}. */
    public static final class Builder {
        private static final int MAX_BODY_BYTES = 1 << 20;
        private static final Pattern CONNECTION_HEADERS = Pattern.compile(
                "content-length|transfer-encoding|connection|keep-alive|expect|te|upgrade|accept-encoding");
        private static final Pattern KEY_HEADER = Pattern.compile(".*idempoten.*");
        private static final Pattern USUAL_CREDENTIALS = Pattern.compile("authorization|cookie|x-api-key");

        private final URI url;
        private final List<Header> headers = new ArrayList<>();
        private final List<Header> otherUser = new ArrayList<>();
        private final List<Header> effectsHeaders = new ArrayList<>();
        private @Nullable String method;
        private @Nullable String keyHeader;
        private byte @Nullable [] body;
        private byte @Nullable [] changedBody;
        private @Nullable URI effects;
        private Supplier<SSLSocketFactory> tls = () -> (SSLSocketFactory) SSLSocketFactory.getDefault();
        private Duration effectsLag = Duration.ofSeconds(2);
        private Duration timeout = Duration.ofSeconds(30);
        private int rounds = 5;
        private int racers = 8;

        private Builder(URI url) {
            this.url = checked(url);
        }

        /** Sets the method, in upper or lower case. The default is POST if there is a body, and otherwise GET. */
        public Builder method(String method) {
            String name = method.toUpperCase(Locale.ROOT);
            require(
                    Header.isToken(name) && !name.equals("CONNECT") && !name.equals("TRACE"),
                    "Give a method such as POST, PATCH, PUT, DELETE or GET");
            this.method = name;
            return this;
        }

        /**
         * Adds a header. The value of the key's header is replaced by new keys, which are quoted if it is. Headers that
         * describe the connection, such as {@code Content-Length} and {@code Accept-Encoding}, are left out.
         */
        public Builder header(String name, String value) {
            headers.add(Header.checked(name, value));
            return this;
        }

        /** Sets the body, of up to 1 MiB. Give its {@code Content-Type} as a header. */
        public Builder body(byte[] body) {
            this.body = checked(body);
            return this;
        }

        /** Sets the body, in UTF-8. */
        public Builder body(String body) {
            return body(body.getBytes(UTF_8));
        }

        /**
         * Sets a second valid body that asks for something else. It is sent under a used key, and carried out under a
         * fresh one. The default is the body with one character of one value changed: an amount, if it has one.
         */
        public Builder changedBody(byte[] body) {
            this.changedBody = checked(body);
            return this;
        }

        /** Sets the changed body, in UTF-8. */
        public Builder changedBody(String body) {
            return changedBody(body.getBytes(UTF_8));
        }

        /**
         * Adds a header of a second user, who must not get the first user's response. In that user's requests, these
         * headers replace those with the same names, and the first user's {@code Authorization}, {@code Cookie} and
         * {@code X-API-Key} are left out.
         */
        public Builder otherUserHeader(String name, String value) {
            otherUser.add(Header.checked(name, value));
            return this;
        }

        /**
         * Names the header that carries the key. The default is the request's header with "idempoten" in its name, or
         * else {@code Idempotency-Key}.
         */
        public Builder keyHeader(String name) {
            this.keyHeader = Header.checked(name, "").name();
            return this;
        }

        /**
         * Sets a URL whose GET gives a number, or a JSON array, that grows with each effect. Without one, only the
         * responses are judged. It gets the request's headers if it has the same scheme, host and port.
         */
        public Builder effects(URI url) {
            this.effects = checked(url);
            return this;
        }

        /** Adds a header for the effects URL alone. */
        public Builder effectsHeader(String name, String value) {
            effectsHeaders.add(Header.checked(name, value));
            return this;
        }

        /** Sets how long an effect may take to show at the effects URL: up to a minute, and by default 2 s. */
        public Builder effectsLag(Duration lag) {
            require(!lag.isNegative() && lag.compareTo(Duration.ofMinutes(1)) <= 0, "The lag must be from 0s to 1m");
            this.effectsLag = lag;
            return this;
        }

        /** Sets how many races are run: 1 to 50, and by default 5. */
        public Builder rounds(int rounds) {
            require(rounds >= 1 && rounds <= 50, "The number of rounds must be from 1 to 50");
            this.rounds = rounds;
            return this;
        }

        /** Sets how many copies of the request are in a race: 2 to 32, and by default 8. */
        public Builder racers(int racers) {
            require(racers >= 2 && racers <= 32, "The number of racers must be from 2 to 32");
            this.racers = racers;
            return this;
        }

        /** Sets how long one request may take, connecting included: 100 ms to 10 min, by default 30 s. */
        public Builder timeout(Duration timeout) {
            require(
                    timeout.compareTo(Duration.ofMillis(100)) >= 0 && timeout.compareTo(Duration.ofMinutes(10)) <= 0,
                    "The timeout must be from 100ms to 10m");
            this.timeout = timeout;
            return this;
        }

        /** Sets the certificates to trust over https, and any client certificate. The default is the JVM's. */
        public Builder sslContext(SSLContext context) {
            this.tls = Objects.requireNonNull(context, "context")::getSocketFactory;
            return this;
        }

        /**
         * Builds the check, without sending anything.
         *
         * @throws IllegalArgumentException if the changed body or the second user is the same as the first, or there
         *     are headers for an effects URL but no such URL
         */
        public IdempotencyCheck build() {
            String key = keyHeaderName();
            byte[] content = body == null ? new byte[0] : body;
            String verb = Objects.requireNonNullElse(method, body == null ? "GET" : "POST");
            List<Header> withoutKey =
                    headers.stream().filter(header -> !header.is(key)).toList();
            Request request = request(verb, url, withoutKey, content);
            require(!Arrays.equals(changedBody, content), "The changed body is the same as the body");
            require(
                    effects != null || effectsHeaders.isEmpty(),
                    "There are headers for an effects URL, but no such URL");
            boolean sameUser = !otherUser.isEmpty()
                    && otherUser.stream()
                            .allMatch(it ->
                                    it.value().equals(request.header(it.name()).orElse(null)));
            require(!sameUser, "The second user's headers are the same as the first's");
            Plan plan = new Plan(
                    request,
                    key,
                    Header.find(headers, key),
                    Optional.ofNullable(changedBody)
                            .or(() -> ChangedBody.of(content))
                            .map(request::withBody),
                    otherUser.isEmpty()
                            ? Optional.empty()
                            : Optional.of(request.without(USUAL_CREDENTIALS).with(otherUser)),
                    Optional.ofNullable(effects).map(count -> effectsRequest(count, request)),
                    effectsLag,
                    rounds,
                    racers,
                    timeout,
                    tls);
            return new IdempotencyCheck(plan);
        }

        private String keyHeaderName() {
            return Optional.ofNullable(keyHeader)
                    .or(() -> headers.stream()
                            .filter(header -> header.matches(KEY_HEADER))
                            .map(Header::name)
                            .findFirst())
                    .orElse("Idempotency-Key");
        }

        private Request effectsRequest(URI count, Request request) {
            Request own = request("GET", count, effectsHeaders, new byte[0]);
            List<Header> inherited =
                    own.sharesOriginWith(request) ? request.reading("GET").headers() : List.of();
            return new Request("GET", count, inherited, new byte[0])
                    .with(List.of(
                            new Header("Accept", "application/json, */*;q=0.5"),
                            new Header("Cache-Control", "no-cache")))
                    .with(own.headers());
        }

        private static Request request(String method, URI url, List<Header> headers, byte[] body) {
            List<Header> basic = Stream.of(url.getAuthority())
                    .filter(authority -> authority.contains("@"))
                    .map(authority -> authority.substring(0, authority.lastIndexOf('@')))
                    .map(user -> (user.contains(":") ? user : user + ":").getBytes(UTF_8))
                    .map(pair -> new Header(
                            "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair)))
                    .toList();
            return new Request(method, url, basic, body).with(headers).without(CONNECTION_HEADERS);
        }

        private static URI checked(URI url) {
            Origin.of(url);
            return url;
        }

        private static byte[] checked(byte[] body) {
            require(body.length <= MAX_BODY_BYTES, "A body may have at most 1 MiB");
            return body.clone();
        }

        private static void require(boolean condition, String error) {
            if (!condition) {
                throw new IllegalArgumentException(error);
            }
        }
    }
}

package dev.semel.http.client;

import dev.semel.http.internal.control.ControlRequest;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Sends a request until it has an answer, under one idempotency key, and ends in {@linkplain Result success, failure or
 * unknown}.
 *
 * <p><strong>A key makes a retry safe only if the server honours it.</strong> For any other server use {@link
 * #sendWithoutKey}, or a {@link StatusQuery} that looks the request up before each resend.
 *
 * <p>The methods block. They throw only {@link IllegalArgumentException}, before they send anything: for a key that is
 * not 1 to 255 characters of printable ASCII, and for a body of unknown length, because a stream may not give the same
 * bytes twice. An interrupt ends the call with a result, and the thread stays interrupted. Instances are immutable and
 * thread-safe.
 */
public final class RetryingClient {
    private final Transport transport;
    private final RetrySchedule schedule;
    private final KeyHeaderField keyHeader;
    private final @Nullable StatusQuery statusQuery;
    private final @Nullable KeyCanceller canceller;

    private RetryingClient(Builder builder) {
        this.transport = new Transport(builder.http, builder.maxReplyBytes);
        this.schedule = new RetrySchedule(
                builder.deadline,
                builder.tryTimeout,
                builder.maxTries,
                builder.firstPause,
                builder.maxPause,
                builder.timeSource);
        this.keyHeader = builder.keyHeader;
        this.statusQuery = builder.statusQuery;
        this.canceller = builder.cancelRoutes == null
                ? null
                : new KeyCanceller(
                        builder.cancelRoutes,
                        new Transport(builder.http, SemelRoutes.MAX_REPLY_BYTES),
                        keyHeader,
                        schedule.forCancelling(builder.cancelTime));
    }

    /**
     * Returns a builder for a client that sends through {@code http}. Give {@code http} a connect timeout that is
     * shorter than the try timeout, so that an unreachable server is a failure and not unknown.
     *
     * @throws IllegalArgumentException if {@code http} follows redirects
     */
    public static Builder builder(HttpClient http) {
        if (http.followRedirects() != HttpClient.Redirect.NEVER) {
            throw new IllegalArgumentException("This HttpClient follows redirects, so an error from the redirect's "
                    + "target would hide that the request itself took effect. Build it with Redirect.NEVER.");
        }
        return new Builder(http);
    }

    /**
     * Sends a new request. One that has the key header is sent as by {@link #send(HttpRequest, String)}. Otherwise GET,
     * HEAD, OPTIONS, TRACE, PUT and DELETE are retried as they are, and any other method gets a random key.
     */
    public Result send(HttpRequest request) {
        Optional<String> key = keyHeader.in(request);
        if (key.isPresent()) {
            return send(request, key.get());
        }
        if (!MethodKind.of(request).needsKey()) {
            return sendWithoutKey(request);
        }
        String fresh = UUID.randomUUID().toString();
        return newCall(keyHeader.add(request, fresh), fresh).start();
    }

    /**
     * Sends a new request under the caller's key. Save the key first, and the request can be {@linkplain
     * #resume(HttpRequest, String) resumed} after a crash.
     *
     * <p>The client cannot know whether the key was sent before. So a write fails only if the server replays a
     * rejection for the key, and a refused connection ends unknown.
     */
    public Result send(HttpRequest request, String key) {
        return newCall(keyHeader.add(request, key), key).startWithCallersKey();
    }

    /** Sends a request with no key. A POST or PATCH is then sent at most once, whatever goes wrong. */
    public Result sendWithoutKey(HttpRequest request) {
        if (keyHeader.in(request).isPresent()) {
            throw new IllegalArgumentException("This request has a key in " + keyHeader + "; use send for it.");
        }
        return newCall(request, null).start();
    }

    /** Continues a request that ended unknown, with a new deadline. See {@link #resume(HttpRequest, String)}. */
    public Result resume(Result.Unknown unknown) {
        Optional<String> key = unknown.key();
        return key.isPresent()
                ? resume(unknown.request(), key.get())
                : newCall(unknown.request(), null).resume();
    }

    /**
     * Sends a request that may already have arrived with this key, after asking the status query if there is one. It
     * fails only if the server says that the request with this key was rejected.
     *
     * <p>The request must be the same as before, credentials included where the server checks them. Resume within the
     * time for which the server remembers keys (24 hours by default, for Semel): after that it runs the request again.
     */
    public Result resume(HttpRequest request, String key) {
        return newCall(keyHeader.add(request, key), key).resume();
    }

    private RetryingCall newCall(HttpRequest request, @Nullable String key) {
        if (request.bodyPublisher().filter(body -> body.contentLength() < 0).isPresent()) {
            throw new IllegalArgumentException("A body of unknown length may not give the same bytes on a retry. "
                    + "Use BodyPublishers.ofString, ofByteArray or ofFile.");
        }
        return new RetryingCall(request, key, transport, schedule.begin(), statusQuery, canceller);
    }

    /** Settings for a {@link RetryingClient}. Each setter throws {@link IllegalArgumentException} for a bad value. */
    public static final class Builder {
        private static final Duration MAX_DURATION = Duration.ofDays(365);

        private final HttpClient http;
        private Duration deadline = Duration.ofSeconds(60);
        private Duration tryTimeout = Duration.ofSeconds(15);
        private int maxTries = Integer.MAX_VALUE;
        private Duration firstPause = Duration.ofMillis(200);
        private Duration maxPause = Duration.ofSeconds(5);
        private int maxReplyBytes = 16 * 1024 * 1024;
        private KeyHeaderField keyHeader = new KeyHeaderField("Idempotency-Key");
        private @Nullable StatusQuery statusQuery;
        private @Nullable SemelRoutes cancelRoutes;
        private Duration cancelTime = Duration.ZERO;
        private TimeSource timeSource = TimeSource.SYSTEM;

        private Builder(HttpClient http) {
            this.http = http;
        }

        /** Sets how long one call may take, with all its tries and pauses. The default is 60 s. */
        public Builder deadline(Duration deadline) {
            this.deadline = inRange("deadline", deadline);
            return this;
        }

        /**
         * Sets how long one try may take, up to the reply's last byte. The default is 15 s. A request's own timeout
         * overrides it.
         */
        public Builder tryTimeout(Duration tryTimeout) {
            this.tryTimeout = inRange("tryTimeout", tryTimeout);
            return this;
        }

        /** Sets how many times one call may send its request. By default only the deadline limits that. */
        public Builder maxTries(int maxTries) {
            this.maxTries = positive("maxTries", maxTries);
            return this;
        }

        /**
         * Sets the pause between tries. It doubles from {@code first} up to {@code max}, is shortened by up to half
         * at random, and is added to any {@code Retry-After}. The defaults are 200 ms and 5 s.
         */
        public Builder backOff(Duration first, Duration max) {
            if (inRange("first", first).compareTo(inRange("longest", max)) > 0) {
                throw new IllegalArgumentException("The first pause, " + first + ", exceeds the longest, " + max);
            }
            this.firstPause = first;
            this.maxPause = max;
            return this;
        }

        /**
         * Sets the limit for a reply's body. A larger one is {@linkplain Reply#isComplete() left out}. The default is
         * 16 MiB.
         */
        public Builder maxReplyBytes(int maxReplyBytes) {
            this.maxReplyBytes = positive("maxReplyBytes", maxReplyBytes);
            return this;
        }

        /** Sets the header that carries the key. The default is {@code Idempotency-Key}. */
        public Builder keyHeader(String name) {
            this.keyHeader = new KeyHeaderField(name);
            return this;
        }

        /** Sets the query to ask before resending a request that may have taken effect. By default there is none. */
        public Builder statusQuery(StatusQuery statusQuery) {
            this.statusQuery = Objects.requireNonNull(statusQuery, "statusQuery");
            return this;
        }

        /**
         * Makes a call that would end unknown cancel its key, at Semel's {@code POST /_semel/keys/{key}/cancel}. It then
         * fails for certain, or gets the answer of the try that came first. It still ends unknown if the request stays
         * running or in doubt, or the server cannot cancel. An interrupt cancels nothing. By default no key is cancelled.
         *
         * @param extraTime how long this may take after the deadline
         */
        public Builder cancelAtDeadline(Duration extraTime) {
            return cancelAtDeadline(extraTime, ControlRequest.PREFIX);
        }

        /** Does the same as {@link #cancelAtDeadline(Duration)} under another path, such as {@code /shop/_semel/keys/}. */
        public Builder cancelAtDeadline(Duration extraTime, String path) {
            this.cancelTime = inRange("extraTime", extraTime);
            this.cancelRoutes = new SemelRoutes(path);
            return this;
        }

        Builder timeSource(TimeSource timeSource) {
            this.timeSource = timeSource;
            return this;
        }

        /** Returns the client. It does not need to be closed. */
        public RetryingClient build() {
            return new RetryingClient(this);
        }

        private static Duration inRange(String name, Duration value) {
            if (value.isNegative() || value.isZero() || value.compareTo(MAX_DURATION) > 0) {
                throw new IllegalArgumentException(name + " must be above zero and at most 365 days, but was " + value);
            }
            return value;
        }

        private static int positive(String name, int value) {
            if (value < 1) {
                throw new IllegalArgumentException(name + " must be at least 1, but was " + value);
            }
            return value;
        }
    }
}

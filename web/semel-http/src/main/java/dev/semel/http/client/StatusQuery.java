package dev.semel.http.client;

import dev.semel.http.internal.control.ControlRequest;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what happened to a request that may have taken effect. The client asks before each resend, on the calling
 * thread, and resends only if the answer allows it.
 */
@FunctionalInterface
public interface StatusQuery {
    /**
     * Looks the request up. The client cannot stop this method, so it should return within {@link Question#timeout()}.
     *
     * @throws Exception counts as {@link Answer#askAgain()}
     */
    Answer ask(Question question) throws Exception;

    /**
     * Returns a query that asks Semel's {@code GET /_semel/keys/{key}} at the request's origin, with the request's
     * credentials. While the first try is still running, the client waits instead of sending the body again.
     */
    static StatusQuery semel(HttpClient http) {
        return semel(http, ControlRequest.PREFIX);
    }

    /**
     * Does the same as {@link #semel(HttpClient)} for another path, such as {@code /shop/_semel/keys/}.
     *
     * @throws IllegalArgumentException unless the path begins with a slash and is valid in a URL
     */
    static StatusQuery semel(HttpClient http, String path) {
        return new SemelStatusQuery(http, path);
    }

    /** The request to look up. */
    final class Question {
        private final HttpRequest request;
        private final @Nullable String key;
        private final Duration timeout;

        Question(HttpRequest request, @Nullable String key, Duration timeout) {
            this.request = request;
            this.key = key;
            this.timeout = timeout;
        }

        /** Returns the request as it was sent. */
        public HttpRequest request() {
            return request;
        }

        /** Returns the request's key, or empty if it was sent without one. */
        public Optional<String> key() {
            return Optional.ofNullable(key);
        }

        /** Returns how long the query may take: the try timeout, or the time until the deadline. It is above zero. */
        public Duration timeout() {
            return timeout;
        }
    }

    /** What the client should do next. */
    final class Answer {
        private static final Answer SEND_AGAIN = new Answer(null);
        private static final Answer ASK_AGAIN = new Answer(null);

        private final @Nullable Reply reply;

        private Answer(@Nullable Reply reply) {
            this.reply = reply;
        }

        /** Says that the request has finished with this answer. The call ends: 2xx as a success, 4xx as a failure. */
        public static Answer finished(Reply reply) {
            return new Answer(Objects.requireNonNull(reply, "reply"));
        }

        /**
         * Says that another try is safe: the server honours the key, or the earlier tries took no effect <em>and no
         * longer can</em>. Not finding the request is not enough, because it may still arrive. A POST or PATCH without
         * a key is not sent again even then, and ends unknown.
         */
        public static Answer sendAgain() {
            return SEND_AGAIN;
        }

        /**
         * Says that the request is still running, or that the query cannot tell yet. The client pauses and asks again.
         */
        public static Answer askAgain() {
            return ASK_AGAIN;
        }

        Optional<Reply> reply() {
            return Optional.ofNullable(reply);
        }

        boolean allowsSending() {
            return this == SEND_AGAIN;
        }
    }
}

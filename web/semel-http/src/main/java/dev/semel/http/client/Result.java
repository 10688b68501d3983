package dev.semel.http.client;

import java.net.http.HttpRequest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a call of a {@link RetryingClient} ended. {@link #toString()} says why, and holds no URL, header or body. */
public abstract sealed class Result {
    private final @Nullable String key;
    private final int tries;
    private final String explanation;

    private Result(@Nullable String key, int tries, String explanation) {
        this.key = key;
        this.tries = tries;
        this.explanation = explanation;
    }

    /** Returns the key that every try carried, or empty if the request was sent without one. */
    public Optional<String> key() {
        return Optional.ofNullable(key);
    }

    /** Returns how many times this call tried to send the request. Status queries do not count. */
    public int tries() {
        return tries;
    }

    @Override
    public String toString() {
        return "%s after %d %s%s: %s"
                .formatted(
                        getClass().getSimpleName(),
                        tries,
                        tries == 1 ? "try" : "tries",
                        key == null ? "" : " with key " + key,
                        explanation);
    }

    /** The server carried the request out. */
    public static final class Success extends Result {
        private final Reply reply;

        Success(@Nullable String key, int tries, Reply reply) {
            super(key, tries, "the answer was " + reply);
            this.reply = reply;
        }

        /**
         * Returns the answer: 2xx, 303 or 304. A write's answer may have {@linkplain Reply#isComplete() lost its body}.
         */
        public Reply reply() {
            return reply;
        }
    }

    /** The request took no effect, and none of its tries still can. It is safe to start over with a new key. */
    public static final class Failure extends Result {
        private final @Nullable Reply reply;
        private final @Nullable Throwable cause;

        Failure(@Nullable String key, int tries, String explanation, @Nullable Reply reply, @Nullable Throwable cause) {
            super(key, tries, explanation);
            this.reply = reply;
            this.cause = cause;
        }

        /** Returns the last answer, if any came. */
        public Optional<Reply> reply() {
            return Optional.ofNullable(reply);
        }

        /** Returns what went wrong since the last answer, if anything did. */
        public Optional<Throwable> cause() {
            return Optional.ofNullable(cause);
        }
    }

    /**
     * The request may have taken effect, or may yet. Do not start over with a new key: {@linkplain
     * RetryingClient#resume(Result.Unknown) resume} it, or keep its key and resume it later.
     */
    public static final class Unknown extends Result {
        private final HttpRequest request;
        private final @Nullable Reply reply;
        private final @Nullable Throwable cause;

        Unknown(
                @Nullable String key,
                int tries,
                String explanation,
                HttpRequest request,
                @Nullable Reply reply,
                @Nullable Throwable cause) {
            super(key, tries, explanation);
            this.request = request;
            this.reply = reply;
            this.cause = cause;
        }

        /** Returns the request as it was sent. */
        public HttpRequest request() {
            return request;
        }

        /** Returns the last answer, if any came. It does not say whether the request took effect. */
        public Optional<Reply> reply() {
            return Optional.ofNullable(reply);
        }

        /** Returns what went wrong since the last answer, in a try or a status query, if anything did. */
        public Optional<Throwable> cause() {
            return Optional.ofNullable(cause);
        }
    }
}

package dev.semel.jdbc;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A broker, as an {@link OutboxRelay} sees it. {@code semel-kafka} has the one for Kafka. One thread calls it.
 *
 * <p>The order per key rests on one rule: between two {@linkplain #reset resets}, a message may reach the broker only
 * after every earlier message with its topic and key has.
 */
public interface Publisher {
    /**
     * Starts to send messages, behind those of earlier calls.
     *
     * @return a future for each message, in order, that completes once the broker has it durably. It fails with {@link
     *     Unsendable} if the broker would take other messages; after any other failure the message is sent again.
     */
    List<CompletableFuture<@Nullable Void>> send(List<OutboxMessage> messages);

    /**
     * The ID of the cluster that the next {@link #send} reaches, or empty for a broker that has none. The relay asks
     * before each batch, and stops if it is not the cluster of the earlier ones. A publisher that wraps another should
     * pass this on.
     *
     * @throws RuntimeException if the broker has not told it yet. The relay asks again.
     */
    default Optional<String> clusterId() {
        return Optional.empty();
    }

    /**
     * Whether something in flight is known to wait in vain. The relay keeps asking while it waits for answers, and on
     * true resets at once instead of after its send time-out. A publisher that wraps another should pass this on.
     */
    default boolean isStuck() {
        return false;
    }

    /** Gives up whatever is in flight and forgets earlier failures. The relay then starts from the oldest message. */
    void reset();

    /** Gives up whatever is in flight and disconnects. */
    void close();

    /** The broker will not take this message, though it may take others. The relay blocks the message's key. */
    final class Unsendable extends Exception {
        private final boolean passing;

        /** The reason is stored, and shown by {@link Outbox#blocked}. */
        public Unsendable(String reason, @Nullable Throwable cause) {
            this(reason, cause, false);
        }

        private Unsendable(String reason, @Nullable Throwable cause, boolean passing) {
            super(reason, cause);
            this.passing = passing;
        }

        /**
         * A refusal that costs little to repeat and should pass by itself, as when a part of the broker is down. The
         * relay tries such a message again after a second.
         */
        public static Unsendable forNow(String reason, @Nullable Throwable cause) {
            return new Unsendable(reason, cause, true);
        }

        boolean isPassing() {
            return passing;
        }
    }
}

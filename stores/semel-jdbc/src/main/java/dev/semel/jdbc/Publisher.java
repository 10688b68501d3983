package dev.semel.jdbc;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages to a broker for an {@link OutboxRelay}. {@code semel-kafka} has the one for Kafka. Only one thread
 * calls it.
 *
 * <p>The order per key depends on one rule: between two {@linkplain #reset resets}, a message may reach the broker only
 * after every earlier message with its topic and key has.
 */
public interface Publisher {
    /**
     * Starts to send messages, after those of earlier calls.
     *
     * @return a future for each message, in order, that completes when the broker has stored it durably. It fails
     *     with {@link Unsendable} if the broker refuses this message but would accept others. After any other failure
     *     the message is sent again.
     */
    List<CompletableFuture<@Nullable Void>> send(List<OutboxMessage> messages);

    /**
     * Returns the ID of the cluster that the next {@link #send} reaches. The default is empty, for a broker that has no
     * such ID. The relay asks before each batch, and stops if the earlier batches went to another cluster. A publisher
     * that wraps another should delegate this.
     *
     * @throws RuntimeException if the ID is not known yet. The relay asks again.
     */
    default Optional<String> clusterId() {
        return Optional.empty();
    }

    /**
     * Returns whether a message in flight is known to get no answer. The default is false. The relay keeps asking while
     * it waits for answers. If this returns true, it resets the publisher at once instead of after its send timeout. A
     * publisher that wraps another should delegate this.
     */
    default boolean isStuck() {
        return false;
    }

    /** Abandons the messages in flight and forgets earlier failures. The relay then starts from the oldest message. */
    void reset();

    /** Abandons the messages in flight and disconnects. */
    void close();

    /** The broker refuses this message, but may accept others. The relay blocks the message's key. */
    final class Unsendable extends Exception {
        private final boolean temporary;

        /** Creates a permanent refusal. The reason is stored, and shown by {@link Outbox#blocked}. */
        public Unsendable(String reason, @Nullable Throwable cause) {
            this(reason, cause, false);
        }

        private Unsendable(String reason, @Nullable Throwable cause, boolean temporary) {
            super(reason, cause);
            this.temporary = temporary;
        }

        /**
         * Creates a temporary refusal: one that is cheap to repeat and should end by itself, as when a part of the
         * broker is down. The relay retries such a message after a second.
         */
        public static Unsendable forNow(String reason, @Nullable Throwable cause) {
            return new Unsendable(reason, cause, true);
        }

        /** Returns whether this refusal was created by {@link #forNow}. */
        public boolean isTemporary() {
            return temporary;
        }
    }
}

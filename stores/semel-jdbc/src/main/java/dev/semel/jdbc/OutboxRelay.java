package dev.semel.jdbc;

import dev.semel.Semel;
import dev.semel.internal.Checks;
import dev.semel.jdbc.internal.outbox.RelayLoop;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Publishes an {@link Outbox} on its own thread, and keeps running through failures of the database and the broker.
 *
 * <p>Run one on as many nodes as you like. They share a lock, and its holder does the work. The lock only avoids
 * duplicates: a relay that was paused and has lost the lock may resend two batches. It loses nothing, and the first
 * copy of each message still arrives after the earlier messages with its key.
 *
 * <p>The outbox remembers the broker cluster that its messages went to. A relay that finds another {@linkplain #stopped
 * stops}. If it finds that at its start, its {@link Outbox} also refuses new messages. Thread-safe.
 */
public final class OutboxRelay implements AutoCloseable {
    private final RelayLoop loop;

    private OutboxRelay(RelayLoop loop) {
        this.loop = loop;
    }

    /** Starts to configure a relay, which takes its lock from {@code semel} and closes the publisher when it stops. */
    public static Builder builder(Semel semel, Outbox outbox, Publisher publisher) {
        return new Builder(semel, outbox, publisher);
    }

    /**
     * Returns a stage that completes when the relay has stopped. It fails if the relay stopped by itself, as it does
     * when its broker is in another cluster. No message is lost then, and another relay may take over.
     */
    public CompletionStage<@Nullable Void> stopped() {
        return loop.stopped();
    }

    /** Returns whether this relay holds the lock, and so is the one that publishes. */
    public boolean isLeading() {
        return loop.isLeading();
    }

    /** Waits up to 5 seconds for the broker to accept the messages in flight, and then lets another relay take over. */
    @Override
    public void close() {
        loop.close();
    }

    /** Configures an {@link OutboxRelay}. Each duration is from 10 ms to a day. Not thread-safe. */
    public static final class Builder {
        private final Semel semel;
        private final Outbox outbox;
        private final Publisher publisher;
        private Duration pollInterval = Duration.ofMillis(200);
        private Duration lease = Duration.ofSeconds(10);
        private Duration sendTimeout = Duration.ofSeconds(30);
        private Duration retryBlockedAfter = Duration.ofMinutes(1);
        private @Nullable String clusterId;

        private Builder(Semel semel, Outbox outbox, Publisher publisher) {
            this.semel = Objects.requireNonNull(semel, "semel");
            this.outbox = Objects.requireNonNull(outbox, "outbox");
            this.publisher = Objects.requireNonNull(publisher, "publisher");
        }

        /** Sets how often an idle relay looks for messages from other processes. The default is 200 ms. */
        public Builder pollInterval(Duration interval) {
            pollInterval = checked("poll interval", interval);
            return this;
        }

        /** Sets how soon another relay takes over if this one dies. The default is 10 s, and the minimum 100 ms. */
        public Builder lease(Duration lease) {
            this.lease = checked("lease", lease);
            return this;
        }

        /** Sets how long the relay waits for the broker before it reconnects and resends. The default is 30 s. */
        public Builder sendTimeout(Duration timeout) {
            sendTimeout = checked("send timeout", timeout);
            return this;
        }

        /** Sets how long a blocked message waits before it is retried automatically. The default is a minute. */
        public Builder retryBlockedAfter(Duration pause) {
            retryBlockedAfter = checked("pause before a blocked message is retried", pause);
            return this;
        }

        /**
         * Lets the outbox move to the broker cluster with this ID. After the move, relays that still reach the old
         * cluster stop. It is not needed for the first cluster.
         */
        public Builder clusterId(String id) {
            if (id.isBlank()) {
                throw new IllegalArgumentException("The cluster ID is blank. Give the one that the relay's log names");
            }
            clusterId = id.strip();
            return this;
        }

        /**
         * Starts the relay, even if its broker is down. Its thread keeps the JVM alive until it is closed.
         *
         * @throws IllegalStateException if the outbox belongs to another namespace than the Semel's
         */
        public OutboxRelay start() {
            var settings = new RelayLoop.Settings(pollInterval, lease, sendTimeout, retryBlockedAfter, clusterId);
            RelayLoop loop = new RelayLoop(semel, outbox.table(), publisher, OutboxMessage::new, settings);
            loop.start(semel.namespace());
            return new OutboxRelay(loop);
        }

        private static Duration checked(String setting, Duration value) {
            return Checks.within(setting, value, Duration.ofMillis(10), Duration.ofDays(1));
        }
    }
}

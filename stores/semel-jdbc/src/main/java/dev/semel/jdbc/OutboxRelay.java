package dev.semel.jdbc;

import dev.semel.jdbc.internal.outbox.BatchSender;
import dev.semel.jdbc.internal.outbox.ClusterCheck;
import dev.semel.HeldLock;
import dev.semel.NamedLock;
import dev.semel.Semel;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes an {@link Outbox} on a thread of its own, and outlasts failures of the database and the broker.
 *
 * <p>Run one on as many nodes as you like. They share a lock, and its holder does the work. The lock only saves copies:
 * a relay that wakes up without it may resend two batches, but it loses nothing, and each message still first arrives
 * after the earlier ones of its key.
 *
 * <p>The outbox remembers the broker cluster that its messages went to. A relay that finds another {@linkplain #stopped
 * stops}. If it finds that at its start, its {@link Outbox} also refuses new messages. Thread-safe.
 */
public final class OutboxRelay implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);

    private static final Duration CLOSING_GRACE = Duration.ofSeconds(5);
    private static final Duration LOCK_INTERVAL = Duration.ofMillis(500);
    private static final long FIRST_PAUSE_MILLIS = 20;
    private static final long LONGEST_PAUSE_MILLIS = 1_000;
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long WARN_EVERY_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Outbox outbox;
    private final Publisher publisher;
    private final NamedLock lock;
    private final Duration pollInterval;
    private final ClusterCheck cluster;
    private final BatchSender pump;
    private final Thread thread;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();

    private volatile @Nullable HeldLock held;
    private volatile long giveUpAt;
    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private long warnAt;

    private OutboxRelay(Builder builder) {
        outbox = builder.outbox;
        publisher = builder.publisher;
        lock = builder.semel.lock(lockName(outbox.tableName()), builder.lease);
        pollInterval = builder.pollInterval;
        cluster = new ClusterCheck(outbox, publisher, builder.clusterId);
        pump = new BatchSender(outbox, publisher, cluster, builder.sendTimeout, builder.retryBlockedAfter);
        thread = new Thread(this::run, "semel-outbox-relay");
    }

    /** Starts to configure a relay, which takes its lock from {@code semel} and closes the publisher when it ends. */
    public static Builder builder(Semel semel, Outbox outbox, Publisher publisher) {
        return new Builder(semel, outbox, publisher);
    }

    static String lockName(String table) {
        return "relay:" + table;
    }

    /**
     * A stage that completes when the relay has stopped. It fails if the relay stopped by itself, as it does when its
     * broker is in another cluster. No message is lost then, and another relay may take over.
     */
    public CompletionStage<@Nullable Void> stopped() {
        return stopped.minimalCompletionStage();
    }

    /** Whether this is the relay that does the work. */
    public boolean isLeading() {
        HeldLock now = held;
        return now != null && now.isHeld();
    }

    /** Waits up to 5 seconds for the broker to take what is in flight, and then hands over to another relay. */
    @Override
    public void close() {
        if (!isClosing()) {
            giveUpAt = System.nanoTime() + CLOSING_GRACE.toNanos();
            closing.countDown();
            outbox.wake();
        }
        try {
            thread.join(CLOSING_GRACE.multipliedBy(3).toMillis());
            // It may be waiting for a connection that will not come.
            thread.interrupt();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            while (!isClosing()) {
                try {
                    leadOrWait();
                } catch (ClusterCheck.Changed e) {
                    log.error("The relay has stopped, and no message is lost. {}", e.getMessage());
                    stopped.completeExceptionally(e);
                    return;
                } catch (RuntimeException e) {
                    pauseAfter(e.toString());
                }
            }
        } catch (InterruptedException e) {
            log.warn("The relay of {} was interrupted, and has stopped", outbox.tableName());
            if (!isClosing()) {
                stopped.completeExceptionally(e);
            }
        } finally {
            publisher.close();
            stopped.complete(null);
        }
    }

    private void leadOrWait() throws InterruptedException {
        Optional<HeldLock> acquired = lock.tryAcquire();
        if (acquired.isEmpty()) {
            cluster.checkWhileWaiting();
            closing.await(LOCK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
            return;
        }
        try (HeldLock mine = acquired.get()) {
            held = mine;
            cluster.forget();
            log.info("This relay now publishes {}", outbox.tableName());
            for (long heard = outbox.bell().rings();
                    mine.isHeld() && !isClosing();
                    heard = outbox.bell().rings()) {
                turn(heard);
            }
            pump.finish(this::isWorthWaiting);
        }
    }

    private void turn(long heard) throws InterruptedException {
        BatchSender.Turn turn;
        try {
            turn = pump.turn(this::isWorthWaiting);
        } catch (ClusterCheck.Changed e) {
            throw e;
        } catch (RuntimeException | Error e) {
            // Memory that ran short for a moment must not leave the outbox without a relay.
            pump.abandon();
            pauseAfter(e.toString());
            return;
        }
        if (turn.trouble() != null) {
            pauseAfter(turn.trouble());
        } else if (turn.delivered()) {
            pauseMillis = FIRST_PAUSE_MILLIS;
        } else if (!turn.busy()) {
            pauseMillis = FIRST_PAUSE_MILLIS;
            outbox.bell().await(heard, pollInterval);
        }
    }

    /** A hiccup, such as the wait for a new topic's metadata, is not worth a warning. */
    private void pauseAfter(String trouble) throws InterruptedException {
        long now = System.nanoTime();
        if (pauseMillis == FIRST_PAUSE_MILLIS) {
            warnAt = now + QUIET_NANOS;
        }
        if (now - warnAt >= 0) {
            warnAt = now + WARN_EVERY_NANOS;
            log.warn("The relay of {} is held up, and keeps trying. {}", outbox.tableName(), trouble);
        }
        closing.await(pauseMillis, TimeUnit.MILLISECONDS);
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    }

    private boolean isWorthWaiting() {
        return isLeading() && (!isClosing() || giveUpAt - System.nanoTime() > 0);
    }

    private boolean isClosing() {
        return closing.getCount() == 0;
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

        /** How often an idle relay looks for messages that other processes have added. The default is 200 ms. */
        public Builder pollInterval(Duration interval) {
            pollInterval = checked("poll interval", interval);
            return this;
        }

        /** How long after this relay goes silent another takes over. The default is 10 s, and the least 100 ms. */
        public Builder lease(Duration lease) {
            this.lease = checked("lease", lease);
            return this;
        }

        /** How long the broker has to answer before the relay reconnects and resends. The default is 30 seconds. */
        public Builder sendTimeout(Duration timeout) {
            sendTimeout = checked("send timeout", timeout);
            return this;
        }

        /** How long a blocked message rests before it is tried again unasked. The default is a minute. */
        public Builder retryBlockedAfter(Duration pause) {
            retryBlockedAfter = checked("pause before a blocked message is retried", pause);
            return this;
        }

        /**
         * Lets the outbox move to the broker cluster with this ID. Once it has, relays that still reach the old one
         * stop. It is not needed for the first cluster.
         */
        public Builder clusterId(String id) {
            if (id.isBlank()) {
                throw new IllegalArgumentException("The cluster ID is blank. Give the one that the relay's log names");
            }
            clusterId = id.strip();
            return this;
        }

        /**
         * The relay, running, whether or not its broker is. Its thread keeps the JVM alive until it is closed.
         *
         * @throws IllegalStateException if the outbox belongs to another namespace than the Semel's
         */
        public OutboxRelay start() {
            try {
                outbox.claimFor(semel.namespace());
            } catch (RuntimeException e) {
                publisher.close();
                throw e;
            }
            OutboxRelay relay = new OutboxRelay(this);
            relay.thread.start();
            return relay;
        }

        private static Duration checked(String what, Duration value) {
            if (value.compareTo(Duration.ofMillis(10)) < 0 || value.compareTo(Duration.ofDays(1)) > 0) {
                throw new IllegalArgumentException("The " + what + " must be from 10 ms to a day, not " + value);
            }
            return value;
        }
    }
}

package dev.semel.jdbc.internal.outbox;

import dev.semel.HeldLock;
import dev.semel.NamedLock;
import dev.semel.Semel;
import dev.semel.internal.BackOff;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Publisher;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread of an {@link OutboxRelay}. It competes for the lock, and runs a {@link BatchSender} while it holds it. */
public final class RelayLoop {
    private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration LOCK_RETRY_INTERVAL = Duration.ofMillis(500);
    private static final Duration MIN_PAUSE = Duration.ofMillis(20);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(1);
    private static final long FIRST_WARNING_DELAY_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The values of an {@link OutboxRelay.Builder}. */
    public record Settings(
            Duration pollInterval,
            Duration lease,
            Duration sendTimeout,
            Duration retryBlockedAfter,
            @Nullable String clusterId) {}

    private final OutboxTable table;
    private final Publisher publisher;
    private final NamedLock lock;
    private final Duration pollInterval;
    private final ClusterCheck clusterCheck;
    private final BatchSender sender;
    private final Thread thread = new Thread(this::run, "semel-outbox-relay");
    private final CountDownLatch closing = new CountDownLatch(1);
    private final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();

    private volatile @Nullable HeldLock heldLock;
    private volatile long closeDeadline;
    private int failuresInARow;
    private long nextWarningAt;

    public RelayLoop(
            Semel semel,
            OutboxTable table,
            Publisher publisher,
            OutboxFormat.Factory<OutboxMessage> messages,
            Settings settings) {
        this.table = table;
        this.publisher = publisher;
        lock = semel.lock(NamespaceCheck.relayLockName(table.name()), settings.lease());
        pollInterval = settings.pollInterval();
        clusterCheck = new ClusterCheck(table, publisher, settings.clusterId());
        sender = new BatchSender(table, publisher, messages, clusterCheck, settings);
    }

    /** Claims the outbox for the namespace and starts the thread. Closes the publisher if the claim fails. */
    public void start(String namespace) {
        try {
            table.claimFor(namespace);
        } catch (RuntimeException e) {
            publisher.close();
            throw e;
        }
        thread.start();
    }

    public CompletionStage<@Nullable Void> stopped() {
        return stopped.minimalCompletionStage();
    }

    public boolean isLeading() {
        HeldLock current = heldLock;
        return current != null && current.isHeld();
    }

    public void close() {
        if (!isClosing()) {
            closeDeadline = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
            closing.countDown();
            table.wakeRelay();
        }
        try {
            thread.join(CLOSE_TIMEOUT.multipliedBy(3).toMillis());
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
                } catch (ClusterCheck.WrongClusterException e) {
                    log.error("The relay has stopped, and no message is lost. {}", e.getMessage());
                    stopped.completeExceptionally(e);
                    return;
                } catch (RuntimeException e) {
                    pauseAfter(e.toString());
                }
            }
        } catch (InterruptedException e) {
            log.warn("The relay of {} was interrupted, and has stopped", table.name());
            if (!isClosing()) {
                stopped.completeExceptionally(e);
            }
        } finally {
            sender.close();
            publisher.close();
            stopped.complete(null);
        }
    }

    private void leadOrWait() throws InterruptedException {
        Optional<HeldLock> acquired = lock.tryAcquire();
        if (acquired.isEmpty()) {
            clusterCheck.checkAsStandby();
            closing.await(LOCK_RETRY_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
            return;
        }
        try (HeldLock held = acquired.get()) {
            heldLock = held;
            clusterCheck.invalidate();
            log.info("This relay now publishes {}", table.name());
            // The count is read before the condition, so that a wake-up by close() is never missed.
            long wakeUps = table.signal.wakeUps();
            while (held.isHeld() && !isClosing()) {
                sendOrWait(wakeUps);
                wakeUps = table.signal.wakeUps();
            }
            sender.finish(this::shouldKeepWaiting);
        }
    }

    private void sendOrWait(long wakeUpsSeen) throws InterruptedException {
        BatchSender.Progress progress;
        try {
            progress = sender.sendNext(this::shouldKeepWaiting);
        } catch (ClusterCheck.WrongClusterException e) {
            throw e;
        } catch (RuntimeException | Error e) {
            // A brief lack of memory must not leave the outbox without a relay.
            sender.abandon();
            pauseAfter(e.toString());
            return;
        }
        if (progress.failure() != null) {
            pauseAfter(progress.failure());
        } else if (progress.delivered()) {
            failuresInARow = 0;
        } else if (!progress.hasMoreWork()) {
            failuresInARow = 0;
            table.signal.await(wakeUpsSeen, pollInterval);
        }
    }

    /** Backs off. A short failure, such as the wait for a new topic's metadata, is not logged. */
    private void pauseAfter(String failure) throws InterruptedException {
        long now = System.nanoTime();
        if (failuresInARow == 0) {
            nextWarningAt = now + FIRST_WARNING_DELAY_NANOS;
        }
        if (now - nextWarningAt >= 0) {
            nextWarningAt = now + BatchSender.WARNING_INTERVAL_NANOS;
            log.warn("The relay of {} cannot send, and keeps trying. {}", table.name(), failure);
        }
        closing.await(BackOff.doubled(MIN_PAUSE, MAX_PAUSE, failuresInARow++).toMillis(), TimeUnit.MILLISECONDS);
    }

    private boolean shouldKeepWaiting() {
        return isLeading() && (!isClosing() || closeDeadline - System.nanoTime() > 0);
    }

    private boolean isClosing() {
        return closing.getCount() == 0;
    }
}

package dev.semel.jdbc.internal.batch;

import dev.semel.internal.BackOff;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One store operation that a {@link RequestWorker} sends. Times are those of {@link System#nanoTime}. */
public abstract sealed class StoreRequest<T> {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(1);
    private static final Duration MAX_PAUSE = Duration.ofMillis(64);

    /** A statement with this many bytes fits an idle socket's buffer, even in hexadecimal. */
    private static final int SMALL_BYTES = 6 * 1024;

    final CompletableFuture<T> future = new CompletableFuture<>();
    final long submittedAt = System.nanoTime();
    final Purpose purpose;
    final long bytes;

    // The thread that sends it writes these, and then passes the request to the queue under its lock.
    long notBefore = submittedAt;
    boolean alone;
    boolean readsLargeRecord;
    boolean rerouted;

    @Nullable
    String delayReason;

    private int tries;

    /** What kind of work the request does. */
    public enum Purpose {
        /** It changes nothing, so its failure is never in doubt. */
        READ,
        /** It starts something. */
        START,
        /** It continues or ends something that has started, so it is the last to be refused under overload. */
        FOLLOW_UP
    }

    private StoreRequest(Purpose purpose, long bytes) {
        this.purpose = purpose;
        this.bytes = bytes;
    }

    /** Returns whether it sends or reads enough bytes to keep a slow network busy. */
    boolean isLarge() {
        return readsLargeRecord || bytes > RequestBatch.MAX_BYTES;
    }

    /** Returns whether sending it cannot block in a write to the socket, which no driver's timeout would end. */
    boolean isSmall() {
        return bytes <= SMALL_BYTES && !(this instanceof Standalone);
    }

    /** Delays the next try. The delay grows and is random, so that two nodes do not collide again. */
    void postpone(String delayReason) {
        Duration pause = BackOff.doubled(FIRST_PAUSE, MAX_PAUSE, tries++);
        this.notBefore = System.nanoTime()
                + BackOff.withJitter(pause, ThreadLocalRandom.current()).toNanos();
        this.delayReason = delayReason;
    }

    public static final class Claim extends StoreRequest<Optional<StoredRecord>> {
        final Write write;
        boolean metExpiredRecord;

        public Claim(Write write) {
            super(Purpose.START, (long) write.header().length + write.payloadLength());
            this.write = write;
        }
    }

    public static final class Replace extends StoreRequest<Boolean> {
        public final long stamp;
        public final Write write;

        public Replace(long stamp, Write write) {
            super(Purpose.FOLLOW_UP, (long) write.header().length + write.payloadLength());
            this.stamp = stamp;
            this.write = write;
        }
    }

    public static final class Remove extends StoreRequest<Boolean> {
        public final RecordId id;
        public final long stamp;

        public Remove(RecordId id, long stamp) {
            super(Purpose.FOLLOW_UP, 0);
            this.id = id;
            this.stamp = stamp;
        }
    }

    public static final class Read extends StoreRequest<Optional<StoredRecord>> {
        final RecordId id;

        public Read(RecordId id) {
            super(Purpose.READ, 0);
            this.id = id;
        }
    }

    /** An operation that shares its statements with no other. */
    static final class Standalone<T> extends StoreRequest<T> {
        final Sql.Work<T> work;

        Standalone(Purpose purpose, long bytes, Sql.Work<T> work) {
            super(purpose, bytes);
            this.work = work;
        }
    }
}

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

/** One store operation on its way through a {@link RequestWorker}. Times are those of {@link System#nanoTime}. */
public abstract sealed class StoreRequest<T> {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(1);
    private static final Duration MAX_PAUSE = Duration.ofMillis(64);

    final CompletableFuture<T> answer = new CompletableFuture<>();
    final long submittedAt = System.nanoTime();
    final Purpose purpose;
    final long bytes;

    // The lane's thread writes these, and then hands the task to the backlog under its lock.
    long notBefore = submittedAt;
    boolean alone;
    boolean readsMuch;
    boolean diverted;

    @Nullable
    String obstacle;

    private int tries;

    /** Why the caller wants it. */
    public enum Purpose {
        /** It changes nothing, so its failure is never in doubt. */
        READ,
        /** It starts something. */
        START,
        /** It keeps or ends what has started, so it is the last to be refused under overload. */
        FOLLOW_UP
    }

    private StoreRequest(Purpose purpose, long bytes) {
        this.purpose = purpose;
        this.bytes = bytes;
    }

    /** Whether it sends or reads enough to keep a slow link busy. */
    boolean isLarge() {
        return readsMuch || bytes > RequestBatch.MAX_BYTES;
    }

    /** Puts off the next try, for longer each time and at random, so that two nodes fall out of step. */
    void postpone(String obstacle) {
        Duration pause = BackOff.doubled(FIRST_PAUSE, MAX_PAUSE, tries++);
        this.notBefore = System.nanoTime()
                + BackOff.withJitter(pause, ThreadLocalRandom.current()).toNanos();
        this.obstacle = obstacle;
    }

    public static final class Claim extends StoreRequest<Optional<StoredRecord>> {
        final Write write;

        public Claim(Write write) {
            super(Purpose.START, (long) write.header().length + write.payload().length);
            this.write = write;
        }
    }

    public static final class Replace extends StoreRequest<Boolean> {
        public final long stamp;
        public final Write write;

        public Replace(long stamp, Write write) {
            super(Purpose.FOLLOW_UP, (long) write.header().length + write.payload().length);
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
    static final class Solo<T> extends StoreRequest<T> {
        final Sql.Work<T> work;

        Solo(Purpose purpose, Sql.Work<T> work) {
            super(purpose, 0);
            this.work = work;
        }
    }
}

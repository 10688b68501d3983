package dev.semel.internal.lease;

import dev.semel.internal.BackOff;
import dev.semel.internal.Threads;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One write that would give this node a {@link LeaseHolder}: a claim, a takeover, or the turn to ask.
 *
 * <p>If its answer never comes, the caller is refused and nothing runs, yet the write may have landed, or may still.
 * So the bid watches the record, for a term after the store answers again, and takes the write back if it
 * shows up. Work that never started thus does not fall into doubt.
 */
public final class ClaimAttempt {

    private static final Duration FIRST_WATCH = Duration.ofMillis(20);

    /** How a bid ended. */
    public sealed interface Result {}

    /** This node holds the record, and is renewing it. */
    public record Won(LeaseHolder hold) implements Result {}

    /** Another write came first, and left this. */
    public record Lost(Optional<DecodedRecord> found) implements Result {}

    private final StoreClient node;
    private final RecordId id;
    private final HolderRole role;
    private final Change.Put change;
    private final Transition undo;
    private final Write write;
    private final long sentAt = Threads.nanoTime();
    private final BackOff pauses = BackOff.forOutage();

    /** A bid to make {@code change}, which {@code undo} takes back. */
    public ClaimAttempt(StoreClient node, RecordId id, HolderRole role, Change.Put change, Transition undo) {
        this.node = node;
        this.id = id;
        this.role = role;
        this.change = change;
        this.undo = undo;
        this.write = change.toWrite(id);
    }

    /** Bids for a record that is absent. */
    public CompletableFuture<Result> claim() {
        return place(() ->
                node.claim(write).thenApply(found -> found.isEmpty() ? won() : judge(found.map(DecodedRecord::of))));
    }

    /** Bids for a record that is as it was read. */
    public CompletableFuture<Result> replace(DecodedRecord read) {
        return place(() -> node.replace(read.stored().stamp(), write)
                .thenCompose(applied -> applied
                        ? CompletableFuture.completedFuture(won())
                        : node.read(id)
                                // A resent write answers false too, so until the record is read nothing is known.
                                .exceptionallyCompose(ClaimAttempt::unknown)
                                .thenApply(this::judge)));
    }

    private CompletableFuture<Result> place(Callable<CompletionStage<Result>> send) {
        CompletableFuture<Result> answer = Stages.start(send);
        return Stages.within(node.timeout(), () -> answer).whenComplete((result, failure) -> {
            if (failure != null) {
                node.enter();
                answer.whenComplete(this::cleanUp);
            } else if (result instanceof Won won) {
                won.hold().startRenewing();
            }
        });
    }

    private void cleanUp(@Nullable Result late, @Nullable Throwable failure) {
        if (late instanceof Won won) {
            takeBack(won);
        }
        if (failure != null && mayHaveLanded(failure)) {
            lookOnceTheStoreAnswers();
        } else {
            node.leave();
        }
    }

    /** Until the first answer, this counts as a call in flight. */
    private void lookOnceTheStoreAnswers() {
        look().whenComplete((landed, failure) -> {
            if (failure != null && !node.isClosed()) {
                Threads.after(pauses.next(), this::lookOnceTheStoreAnswers);
                return;
            }
            node.leave();
            if (failure == null && !landed && node.watchers().tryAcquire()) {
                watchForALateArrival(FIRST_WATCH);
            }
        });
    }

    /** The pauses double up to the term, so a late write is found before its lease has run out. */
    private void watchForALateArrival(Duration pause) {
        if (node.isClosing() || pause.compareTo(role.term()) > 0) {
            node.watchers().release();
            return;
        }
        Threads.after(
                pause,
                () -> look().whenComplete((landed, failure) -> {
                    if (failure == null && landed) {
                        node.watchers().release();
                    } else {
                        watchForALateArrival(pause.multipliedBy(2));
                    }
                }));
    }

    /** Takes the write back if it has landed, and tells whether it had. */
    private CompletableFuture<Boolean> look() {
        return node.readIfReadable(id).thenApply(found -> {
            if (judge(found) instanceof Won won) {
                takeBack(won);
                return true;
            }
            return false;
        });
    }

    private void takeBack(Won won) {
        won.hold().end(List.of(undo));
    }

    /** A write that was sent twice finds its own token. */
    private Result judge(Optional<DecodedRecord> found) {
        return found.filter(role::holds)
                .<Result>map(own ->
                        new Won(new LeaseHolder(node, id, role, own.stored().stamp(), own.contents(), sentAt)))
                .orElseGet(() -> new Lost(found));
    }

    private Result won() {
        return new Won(new LeaseHolder(node, id, role, write.stamp(), change.contents(), sentAt));
    }

    private static boolean mayHaveLanded(Throwable failure) {
        return Stages.kindOf(failure) == StoreException.Kind.UNKNOWN
                && !(Stages.causeOf(failure) instanceof FormatException);
    }

    private static <V> CompletableFuture<V> unknown(Throwable failure) {
        Throwable cause = Stages.causeOf(failure);
        return CompletableFuture.failedFuture(
                new StoreException(StoreException.Kind.UNKNOWN, String.valueOf(cause.getMessage()), cause));
    }
}

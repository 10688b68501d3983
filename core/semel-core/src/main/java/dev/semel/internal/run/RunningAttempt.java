package dev.semel.internal.run;

import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Digests;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.StoreClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One run of an operation's work, or of an outside step. {@link dev.semel.Attempt} shows it to the work. */
public final class RunningAttempt {
    public static final int MAX_CAUSE_LENGTH = 200;

    /** A user's work, given its attempt. */
    @FunctionalInterface
    public interface Task<R extends @Nullable Object> {
        R run(RunningAttempt attempt) throws Exception;
    }

    private final OperationDefinition<?> operation;
    private final LeaseHolder holder;
    private final String step;
    private final boolean rerun;
    private volatile boolean nothingHappened;
    private volatile boolean continuesElsewhere;
    private volatile boolean ended;

    /** @param step the outside step, or empty for an operation without steps */
    public RunningAttempt(OperationDefinition<?> operation, LeaseHolder holder, String step, boolean rerun) {
        this.operation = operation;
        this.holder = holder;
        this.step = step;
        this.rerun = rerun;
    }

    /** Returns the cause to store for work that threw. It leaves out the message, which may hold a secret. */
    public static String causeOf(Throwable thrown) {
        return Text.cut("the work threw " + thrown.getClass().getName(), MAX_CAUSE_LENGTH);
    }

    public String key() {
        return PrintedId.keyOf(holder.id());
    }

    public String downstreamKey() {
        return Digests.downstreamKey(holder.id(), holder.data().request(), step);
    }

    public boolean isRerun() {
        return rerun;
    }

    public boolean holdsLease() {
        return !ended && holder.isLive();
    }

    public void nothingHappened() {
        nothingHappened = true;
    }

    public void continuesElsewhere() {
        if (!step.isEmpty()) {
            throw new IllegalStateException("Only the work of an operation without steps can continue elsewhere");
        }
        continuesElsewhere = true;
        nothingHappened = true;
    }

    boolean isContinuingElsewhere() {
        return continuesElsewhere;
    }

    public CompletionStage<@Nullable Void> markInDoubt(String cause) {
        if (ended) {
            return CompletableFuture.completedStage(null);
        }
        String text = cause.isBlank() ? "the work gave no reason" : Text.cut(cause, MAX_CAUSE_LENGTH);
        StoreClient store = operation.store();
        return store.send(store.writeTimeout(), () -> holder.write(List.of(StateMachine.stop(text))))
                .handleAsync((stored, failure) -> null, store.scheduler().workers());
    }

    /** Notes that the work has returned or thrown. */
    public void end() {
        ended = true;
    }

    /** Returns whether the key, or the step, may run afresh after the work threw this. */
    public boolean hadNoEffect(Throwable thrown) {
        return !rerun && (nothingHappened || operation.leasing().harmless().test(thrown));
    }
}

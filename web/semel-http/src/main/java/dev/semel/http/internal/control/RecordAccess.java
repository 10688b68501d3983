package dev.semel.http.internal.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.State;
import dev.semel.Status;
import dev.semel.TransactionalOperation;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Problem;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** What a control route can do with the HTTP records. Each action fails as the operation's own method does. */
public final class RecordAccess {
    private final Function<Call, CompletionStage<Status<StoredResponse>>> status;
    private final Function<Call, CompletionStage<Status<StoredResponse>>> cancel;

    private RecordAccess(
            Function<Call, CompletionStage<Status<StoredResponse>>> status,
            Function<Call, CompletionStage<Status<StoredResponse>>> cancel) {
        this.status = status;
        this.cancel = cancel;
    }

    /** Returns records for an event loop. Their stages complete on the store's thread, which must not be blocked. */
    public static RecordAccess nonBlocking(Operation<StoredResponse> operation) {
        return new RecordAccess(
                call -> operation.statusAsync(call, Operation.inline()),
                call -> operation.cancelAsync(call, Operation.inline()));
    }

    /** Returns records that are accessed on the calling thread, which may hold the tenant. */
    public static RecordAccess blocking(Operation<StoredResponse> operation) {
        return new RecordAccess(
                call -> completedFuture(operation.status(call)), call -> completedFuture(operation.cancel(call)));
    }

    /** Does the same under the transactional guarantee. */
    public static RecordAccess blocking(TransactionalOperation<StoredResponse> operation) {
        return new RecordAccess(
                call -> completedFuture(operation.status(call)), call -> completedFuture(operation.cancel(call)));
    }

    public CompletionStage<Status<StoredResponse>> status(Call call) {
        return status.apply(call);
    }

    public CompletionStage<Status<StoredResponse>> cancel(Call call) {
        return cancel.apply(call);
    }

    /** Returns these records with a limit on cancellations. Over the limit, a key that has a record is still reported. */
    public RecordAccess limitedBy(CancelAllowance allowance) {
        return new RecordAccess(status, call -> {
            if (!allowance.tryTake()) {
                return status(call).thenApply(RecordAccess::unlessAbsent);
            }
            return cancel(call).thenApply(found -> {
                if (found.state() != State.CANCELLED) {
                    allowance.addOne();
                }
                return found;
            });
        });
    }

    private static Status<StoredResponse> unlessAbsent(Status<StoredResponse> found) {
        if (found.state() == State.ABSENT) {
            throw Problem.OVERLOADED.refusal(
                    "Too many keys are being cancelled, so this one was not. Ask again shortly.");
        }
        return found;
    }
}

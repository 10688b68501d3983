package dev.semel.http.internal.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Status;
import dev.semel.TransactionalOperation;
import dev.semel.http.StoredResponse;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** What a control route can do with the HTTP records. Each action fails as the operation's own method does. */
public final class RecordAccess {
    private final Function<Call, CompletionStage<Status<StoredResponse>>> status;

    private RecordAccess(Function<Call, CompletionStage<Status<StoredResponse>>> status) {
        this.status = status;
    }

    /** Returns records for an event loop. Their stages complete on the store's thread, which must not be blocked. */
    public static RecordAccess nonBlocking(Operation<StoredResponse> operation) {
        return new RecordAccess(call -> operation.statusAsync(call, Operation.inline()));
    }

    /** Returns records that are accessed on the calling thread, which may hold the tenant. */
    public static RecordAccess blocking(Operation<StoredResponse> operation) {
        return new RecordAccess(call -> completedFuture(operation.status(call)));
    }

    /** Does the same under the transactional guarantee. */
    public static RecordAccess blocking(TransactionalOperation<StoredResponse> operation) {
        return new RecordAccess(call -> completedFuture(operation.status(call)));
    }

    public CompletionStage<Status<StoredResponse>> status(Call call) {
        return status.apply(call);
    }
}

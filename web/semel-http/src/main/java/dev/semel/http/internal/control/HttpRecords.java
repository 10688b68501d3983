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
public final class HttpRecords {
    private final Function<Call, CompletionStage<Status<StoredResponse>>> status;

    private HttpRecords(Function<Call, CompletionStage<Status<StoredResponse>>> status) {
        this.status = status;
    }

    /** Returns records for an event loop. Their stages complete on the store's thread, which must not be blocked. */
    public static HttpRecords nonBlocking(Operation<StoredResponse> operation) {
        return new HttpRecords(call -> operation.statusAsync(call, Operation.inline()));
    }

    /** Returns records that are accessed on the calling thread, which may hold the tenant. */
    public static HttpRecords blocking(Operation<StoredResponse> operation) {
        return new HttpRecords(call -> completedFuture(operation.status(call)));
    }

    /** Does the same under the transactional guarantee. */
    public static HttpRecords blocking(TransactionalOperation<StoredResponse> operation) {
        return new HttpRecords(call -> completedFuture(operation.status(call)));
    }

    public CompletionStage<Status<StoredResponse>> status(Call call) {
        return status.apply(call);
    }
}

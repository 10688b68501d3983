package dev.semel.http.internal.admin;

import dev.semel.Operation;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.http.StoredResponse;
import dev.semel.internal.admin.RecordAdmin;
import java.util.Optional;

/** Reads and stores the responses of the HTTP records in one namespace, for an operator. */
public final class HttpRecords {
    private final Operation<StoredResponse> operation;

    public HttpRecords(Semel semel) {
        this.operation = StoredResponse.operation(semel).build();
    }

    /** Returns whether the record's result is an HTTP response. The result of a pending step is not. */
    public static boolean isHttp(RecordInfo record) {
        return record.operation().equals(StoredResponse.OPERATION)
                && !record.isDurable()
                && record.step().isEmpty();
    }

    /** Reads the stored response, if this is a completed HTTP record. */
    public Optional<StoredResponse> responseOf(RecordInfo record) {
        return isHttp(record) && record.state() == State.COMPLETED
                ? operation.inspect(record.id()).result()
                : Optional.empty();
    }

    /**
     * Resolves the attempt that {@code id} names as happened. Returns what was stored, which has no body if the record's
     * route stores none.
     */
    public StoredResponse resolveHappened(String id, RecordInfo record, StoredResponse response, String source) {
        StoredResponse stored = response.forRecord(record);
        RecordAdmin.resolveHappened(operation, id, stored, source);
        return stored;
    }
}

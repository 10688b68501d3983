package dev.semel.internal.call;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Cancels keys. One atomic claim decides whether the cancellation or the request came first. */
public final class Cancellation {
    private Cancellation() {}

    /** Cancels a leased call's key unless it has a record. The stage gives the record that the key then has. */
    public static CompletableFuture<DecodedRecord> start(BoundCall call) {
        return RecordInsert.unless(
                record -> record.isPresent() || StateMachine.continuesElsewhere(record),
                call,
                freed -> StateMachine.cancel(call.request()));
    }

    /** Returns the record that a cancellation found or made, unless it is another call's. */
    public static DecodedRecord checked(BoundCall call, DecodedRecord record) {
        return Lookups.visibleTo(call, Optional.of(record))
                .orElseThrow(() -> Lookups.credentialChanged(call.subject()));
    }
}

package dev.semel.internal.call;

import dev.semel.Blocking;
import dev.semel.Call;
import dev.semel.CredentialChangedException;
import dev.semel.Doubts;
import dev.semel.InDoubtException;
import dev.semel.InProgressException;
import dev.semel.KeyReusedException;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.RefusedException;
import dev.semel.State;
import dev.semel.Status;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StateMachine.Next;
import dev.semel.internal.record.StateMachine.Policy;
import dev.semel.internal.run.CallExecutor;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a record that is already there tells a call, under either guarantee. */
public final class Lookups {
    private Lookups() {}

    /** The outcome of a call that goes no further than {@code next}. */
    public static <T extends @Nullable Object> Outcome<T> outcome(
            OperationDefinition<T> operation, DecodedRecord found, Next next) {
        String subject = operation.subject(PrintedId.keyOf(found.id()));
        return switch (next) {
            case REPLAY -> operation.results().replay(found.contents().payload(), subject);
            case REFUSE_CREDENTIAL -> new Outcome.Refused<>(new CredentialChangedException(subject));
            case REFUSE_FINGERPRINT -> new Outcome.Refused<>(new KeyReusedException(subject));
            case WAIT_FOR_OWNER, TAKE_OVER, CLAIM -> new Outcome.Refused<>(new InProgressException(subject));
            case WAIT_FOR_ASKER, ASK, HOLD ->
                new Outcome.Refused<>(new InDoubtException(subject, new RecordInfo(found)));
        };
    }

    /** Looks a call up. The stage ends on {@code carrier}, and fails only with a {@link RefusedException}. */
    public static <T extends @Nullable Object> CompletableFuture<Status<T>> status(
            OperationDefinition<T> operation, Call call, CallExecutor carrier) {
        BoundCall bound = BoundCall.of(operation, call);
        return operation
                .node()
                .read(bound.id())
                .handleAsync(
                        (found, failure) -> {
                            if (failure != null) {
                                throw StoreUnavailableException.of(failure);
                            }
                            return status(operation, bound, found);
                        },
                        carrier);
    }

    /** Looks a call up, on the calling thread. */
    public static <T extends @Nullable Object> Status<T> status(OperationDefinition<T> operation, Call call) {
        BoundCall bound = BoundCall.of(operation, call);
        return status(operation, bound, Blocking.await(operation.node().read(bound.id())));
    }

    private static <T extends @Nullable Object> Status<T> status(
            OperationDefinition<T> operation, BoundCall bound, Optional<DecodedRecord> found) {
        Next next = found.map(entry -> StateMachine.next(entry, bound.comparableTo(entry), Policy.HOLD))
                .orElse(Next.CLAIM);
        if (next == Next.CLAIM || next == Next.REFUSE_CREDENTIAL) {
            return new Status<>(State.ABSENT, null);
        }
        if (next == Next.REFUSE_FINGERPRINT && bound.call().hasPayload()) {
            throw new KeyReusedException(bound.subject());
        }
        return statusOf(operation, found.orElseThrow());
    }

    /** Looks a record up by its printed id, whoever it belongs to. */
    public static <T extends @Nullable Object> Status<T> inspect(OperationDefinition<T> operation, String id) {
        Optional<DecodedRecord> found =
                Blocking.await(operation.node().read(PrintedId.parse(id).record()));
        if (RecordInfo.of(found).isEmpty()) {
            return new Status<>(State.ABSENT, null);
        }
        new Doubts(operation).checkOwner(new RecordInfo(found.get()));
        return statusOf(operation, found.get());
    }

    private static <T extends @Nullable Object> Status<T> statusOf(
            OperationDefinition<T> operation, DecodedRecord entry) {
        State state = StateMachine.stateOf(entry);
        return new Status<>(state, state == State.COMPLETED ? outcome(operation, entry, Next.REPLAY) : null);
    }
}

package dev.semel.internal.doubt;

import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine;
import dev.semel.store.RecordId;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The records of one operation that the sweep is to ask about. Each operation has a queue of its own, so a resolver
 * that hangs delays no other operation's records.
 */
public final class ResolverQueue {
    private static final int MAX_AT_ONCE = 4;
    private static final int MAX_RECORDS = 5_000;

    private final OperationDefinition<?> operation;
    private final Predicate<DecodedRecord> wanted;
    private final Queue<RecordId> waiting = new ArrayDeque<>();
    private final Set<RecordId> waitingOrAsked = new HashSet<>();

    /** @param wanted chooses among the records that are offered */
    public ResolverQueue(OperationDefinition<?> operation, Predicate<DecodedRecord> wanted) {
        this.operation = operation;
        this.wanted = wanted;
    }

    /** Asks about a record in its turn, if it is due. One that finds the queue full is left to a later round. */
    public void offer(DecodedRecord listed) {
        if (isDue(listed) && add(listed.id())) {
            askNext();
        }
    }

    private void askNext() {
        RecordId id = takeNext();
        if (id == null) {
            return;
        }
        operation
                .store()
                .read(id)
                .thenCompose(found -> found.filter(this::isDue)
                        .map(this::ask)
                        .orElseGet(() -> CompletableFuture.completedFuture(false)))
                .whenCompleteAsync(
                        (answered, failure) -> {
                            finish(id);
                            askNext();
                        },
                        operation.engine().scheduler().background());
    }

    private CompletableFuture<Boolean> ask(DecodedRecord record) {
        return new ResolverCall<>(operation, operation.effectOf(record), record, "sweep")
                .start(ResolverCall.ownThreads(operation.engine().scheduler()));
    }

    private boolean isDue(DecodedRecord record) {
        return StateMachine.isDueForAsking(record) && operation.effectOf(record).hasResolver() && wanted.test(record);
    }

    private synchronized boolean add(RecordId id) {
        return waitingOrAsked.size() < MAX_RECORDS && waitingOrAsked.add(id) && waiting.add(id);
    }

    private synchronized @Nullable RecordId takeNext() {
        int beingAsked = waitingOrAsked.size() - waiting.size();
        return beingAsked < MAX_AT_ONCE && !operation.engine().inFlight().isClosing() ? waiting.poll() : null;
    }

    private synchronized void finish(RecordId id) {
        waitingOrAsked.remove(id);
    }
}

package dev.semel.internal.inbox;

import dev.semel.Call;
import dev.semel.Inbox;
import dev.semel.RefusedException;
import dev.semel.Status;
import dev.semel.TransactionBoundary;
import dev.semel.Verdict;
import dev.semel.internal.call.CallData;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.transaction.TransactionalBatch;
import dev.semel.internal.transaction.TransactionalCall;
import dev.semel.store.Transactions;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes an inbox's deliveries in as few transactions as their failures allow. */
public record TransactionalReceiver<M>(
        OperationDefinition<@Nullable Void> operation,
        Transactions transactions,
        Function<Call, CallData> identify,
        Function<Call, Status<?>> status,
        @Nullable TransactionBoundary boundary,
        Inbox.BatchHandler<M> handler) {
    public void receive(InboxBatch<M> inbox) {
        List<Integer> all = inbox.all();
        for (int from = 0; from < all.size(); from += TransactionalBatch.MAX_SIZE) {
            receive(inbox, all.subList(from, Math.min(from + TransactionalBatch.MAX_SIZE, all.size())));
        }
    }

    /** Halves a batch that fails until the message at fault stands alone. Only then does a message count as failed. */
    private void receive(InboxBatch<M> inbox, List<Integer> indexes) {
        for (List<Integer> batch = inbox.stillToTry(indexes); !batch.isEmpty(); batch = inbox.stillToTry(batch)) {
            if (mustBeSplit(inbox, batch)) {
                if (inbox.isLate()) {
                    tryFromFront(inbox, batch);
                } else {
                    receive(inbox, batch.subList(0, batch.size() / 2));
                    receive(inbox, batch.subList(batch.size() / 2, batch.size()));
                }
            }
        }
    }

    /**
     * Halving could meet a slow failure nine more times. This takes 1, 2, 4 and so on from the front and stops at the
     * first part that does not commit, so it meets it once at most and still decides something.
     */
    private void tryFromFront(InboxBatch<M> inbox, List<Integer> batch) {
        boolean failed = false;
        for (int from = 0; from < batch.size() && !failed; from = 2 * from + 1) {
            List<Integer> part = batch.subList(from, Math.min(2 * from + 1, batch.size()));
            failed = mustBeSplit(inbox, part) || !part.stream().allMatch(inbox::isDone);
        }
        inbox.end();
    }

    /** Tries one transaction, and says whether it failed without showing which message is at fault. */
    private boolean mustBeSplit(InboxBatch<M> inbox, List<Integer> batch) {
        BatchTransaction run = new BatchTransaction(inbox, batch);
        try {
            run.commit();
        } catch (Exception e) {
            if (run.isStoreFailure(e)) {
                inbox.waitForStore(e);
            } else if (batch.size() == 1) {
                inbox.decide(batch.get(0), new Decision(Verdict.Kind.FAILED, e));
            } else {
                return true;
            }
        }
        return false;
    }

    /** Carries a handler's checked exception through the framework, which rolls back for it. */
    private static final class CheckedWrapper extends RuntimeException {
        private final Exception thrown;

        CheckedWrapper(Exception thrown) {
            super(thrown);
            this.thrown = thrown;
        }
    }

    /** One transaction. */
    private final class BatchTransaction {
        private final InboxBatch<M> inbox;
        private final List<Integer> batch;
        private final Set<Integer> handled = new HashSet<>();
        private Map<Integer, RefusedException> refusals = Map.of();
        private boolean handlerThrew;
        private boolean connectionLost;
        private boolean returned;
        private @Nullable Exception thrown;

        BatchTransaction(InboxBatch<M> inbox, List<Integer> batch) {
            this.inbox = inbox;
            this.batch = batch;
        }

        /** Decides about the whole batch, or else about those of it that are refused. */
        void commit() throws Exception {
            if (boundary == null) {
                run(TransactionalCall.own(operation, transactions));
            } else {
                commitWithin(boundary);
            }
            refusals.forEach((position, refusal) -> inbox.refuse(batch.get(position), refusal, status));
            if (refusals.isEmpty()) {
                batch.forEach(
                        index -> inbox.decide(index, handled.contains(index) ? Decision.HANDLED : Decision.DUPLICATE));
            }
        }

        private void commitWithin(TransactionBoundary framework) throws Exception {
            try {
                framework.run(connection -> {
                    returned = false;
                    try {
                        run(TransactionalCall.joined(operation, transactions, connection));
                        returned = true;
                    } catch (Exception e) {
                        thrown = e;
                        throw e instanceof RuntimeException unchecked ? unchecked : new CheckedWrapper(e);
                    }
                });
            } catch (CheckedWrapper wrapper) {
                List.of(wrapper.getSuppressed()).forEach(wrapper.thrown::addSuppressed);
                throw wrapper.thrown;
            }
            // Otherwise messages that nobody handled would pass for duplicates, and be acknowledged.
            if (!returned) {
                throw new IllegalStateException(
                        "The TransactionBoundary did not call its work, or hid the exception that the work threw",
                        thrown);
            }
        }

        private void run(TransactionalCall<@Nullable Void> calls) throws Exception {
            refusals = new TransactionalBatch<Integer, @Nullable Void>(
                            calls,
                            batch,
                            index -> identify.apply(inbox.get(index).call()))
                    .runUnlessRefused(this::handle);
        }

        private List<@Nullable Void> handle(Connection connection, List<Integer> fresh) throws Exception {
            try {
                handler.handle(
                        connection,
                        fresh.stream().map(index -> inbox.get(index).value()).toList());
            } catch (Exception e) {
                handlerThrew = true;
                connectionLost = !FailureClassifier.isAlive(connection);
                throw e;
            }
            handled.addAll(fresh);
            return List.of();
        }

        boolean isStoreFailure(Exception failure) {
            if (handlerThrew) {
                return connectionLost || FailureClassifier.isOutage(failure);
            }
            return handled.isEmpty() || !FailureClassifier.isWorksFault(failure);
        }
    }
}

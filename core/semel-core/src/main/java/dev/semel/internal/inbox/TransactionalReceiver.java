package dev.semel.internal.inbox;

import dev.semel.Inbox;
import dev.semel.RefusedException;
import dev.semel.TransactionBoundary;
import dev.semel.TransactionalOperation;
import dev.semel.Verdict;
import dev.semel.internal.transaction.TransactionalBatch;
import dev.semel.internal.transaction.TransactionalCall;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes an inbox's deliveries in as few transactions as their failures allow. */
public record TransactionalReceiver<M>(
        TransactionalOperation<@Nullable Void> operation,
        @Nullable TransactionBoundary boundary,
        Inbox.BatchHandler<M> handler) {
    public void receive(InboxBatch<M> intake) {
        List<Integer> all = intake.all();
        for (int from = 0; from < all.size(); from += TransactionalBatch.LARGEST) {
            receive(intake, all.subList(from, Math.min(from + TransactionalBatch.LARGEST, all.size())));
        }
    }

    /** Halves a batch that fails until the message at fault stands alone. Only then is a message blamed. */
    private void receive(InboxBatch<M> intake, List<Integer> indexes) {
        for (List<Integer> batch = intake.open(indexes); !batch.isEmpty(); batch = intake.open(batch)) {
            if (mustBeSplit(intake, batch)) {
                if (intake.isLate()) {
                    creep(intake, batch);
                } else {
                    receive(intake, batch.subList(0, batch.size() / 2));
                    receive(intake, batch.subList(batch.size() / 2, batch.size()));
                }
            }
        }
    }

    /**
     * Halving could meet a slow failure nine more times. This takes 1, 2, 4 and so on from the front and stops at the
     * first part that does not commit, so it meets it once at most and still decides something.
     */
    private void creep(InboxBatch<M> intake, List<Integer> batch) {
        boolean failed = false;
        for (int from = 0; from < batch.size() && !failed; from = 2 * from + 1) {
            List<Integer> part = batch.subList(from, Math.min(2 * from + 1, batch.size()));
            failed = mustBeSplit(intake, part) || !part.stream().allMatch(intake::isDone);
        }
        intake.end();
    }

    /** Tries one transaction, and says whether it failed without showing which message is at fault. */
    private boolean mustBeSplit(InboxBatch<M> intake, List<Integer> batch) {
        Run run = new Run(intake, batch);
        try {
            run.commit();
        } catch (Exception e) {
            if (run.isStoresFault(e)) {
                intake.waitForStore(e);
            } else if (batch.size() == 1) {
                intake.decide(batch.get(0), new Verdict(Verdict.Kind.FAILED, e));
            } else {
                return true;
            }
        }
        return false;
    }

    /** Carries a handler's checked exception through the framework, which rolls back for it. */
    private static final class Checked extends RuntimeException {
        private final Exception thrown;

        Checked(Exception thrown) {
            super(thrown);
            this.thrown = thrown;
        }
    }

    /** One transaction. */
    private final class Run {
        private final InboxBatch<M> intake;
        private final List<Integer> batch;
        private final Set<Integer> handled = new HashSet<>();
        private Map<Integer, RefusedException> refusals = Map.of();
        private boolean handlerThrew;
        private boolean connectionLost;
        private boolean returned;
        private @Nullable Exception thrown;

        Run(InboxBatch<M> intake, List<Integer> batch) {
            this.intake = intake;
            this.batch = batch;
        }

        /** Decides about the whole batch, or else about those of it that are refused. */
        void commit() throws Exception {
            if (boundary == null) {
                run(operation.own());
            } else {
                commitWithin(boundary);
            }
            refusals.forEach((position, refusal) -> intake.refuse(batch.get(position), refusal, operation::status));
            if (refusals.isEmpty()) {
                batch.forEach(
                        index -> intake.decide(index, handled.contains(index) ? Verdict.HANDLED : Verdict.DUPLICATE));
            }
        }

        private void commitWithin(TransactionBoundary framework) throws Exception {
            try {
                framework.run(connection -> {
                    returned = false;
                    try {
                        run(operation.joined(connection));
                        returned = true;
                    } catch (Exception e) {
                        thrown = e;
                        throw e instanceof RuntimeException unchecked ? unchecked : new Checked(e);
                    }
                });
            } catch (Checked carrier) {
                List.of(carrier.getSuppressed()).forEach(carrier.thrown::addSuppressed);
                throw carrier.thrown;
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
                            calls, batch, index -> intake.get(index).call())
                    .runUnlessRefused(this::handle);
        }

        private List<@Nullable Void> handle(Connection connection, List<Integer> fresh) throws Exception {
            try {
                handler.handle(
                        connection,
                        fresh.stream().map(index -> intake.get(index).message()).toList());
            } catch (Exception e) {
                handlerThrew = true;
                connectionLost = !FailureClassifier.isAlive(connection);
                throw e;
            }
            handled.addAll(fresh);
            return List.of();
        }

        boolean isStoresFault(Exception failure) {
            if (handlerThrew) {
                return connectionLost || FailureClassifier.isOutage(failure);
            }
            return handled.isEmpty() || !FailureClassifier.isWorksFault(failure);
        }
    }
}

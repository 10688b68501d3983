package dev.semel.internal.inbox;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes an inbox's deliveries one by one, each under a lease. */
public record LeasedReceiver<M>(Operation<@Nullable Void> operation, Inbox.LeasedHandler<M> handler) {
    public void receive(InboxBatch<M> intake) {
        for (int index : intake.all()) {
            if (!intake.open(List.of(index)).isEmpty()) {
                settle(intake, index, run(intake.get(index)));
            }
        }
    }

    @SuppressWarnings("NullAway") // Null is the one value of work without a result.
    private Outcome<@Nullable Void> run(Delivery<M> delivery) {
        return operation.tryRun(delivery.call(), attempt -> {
            handler.handle(attempt, delivery.message());
            return null;
        });
    }

    private void settle(InboxBatch<M> intake, int index, Outcome<@Nullable Void> outcome) {
        if (outcome instanceof Outcome.Completed<?> completed) {
            intake.decide(index, completed.replayed() ? Verdict.DUPLICATE : Verdict.HANDLED);
        } else if (outcome instanceof Outcome.Rejected<?> rejected) {
            intake.decide(index, rejected.replayed() ? Verdict.DUPLICATE : Verdict.HANDLED);
        } else if (outcome instanceof Outcome.Failed<?> failed) {
            boolean waits = failed.inDoubt() || FailureClassifier.isOutage(failed.cause());
            intake.decide(index, new Verdict(waits ? Verdict.Kind.WAIT : Verdict.Kind.FAILED, failed.cause()));
        } else if (outcome instanceof Outcome.Refused<?> refused) {
            if (refused.reason() == RefusedException.Reason.STORE_UNAVAILABLE) {
                intake.waitForStore(refused.exception());
            } else {
                intake.refuse(index, refused.exception(), operation::status);
            }
        }
    }
}

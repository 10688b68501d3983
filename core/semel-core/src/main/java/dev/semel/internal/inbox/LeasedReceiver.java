package dev.semel.internal.inbox;

import dev.semel.Inbox;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Verdict;
import dev.semel.internal.call.Outcomes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes an inbox's deliveries one by one, each under a lease. */
public record LeasedReceiver<M>(Operation<@Nullable Void> operation, Inbox.LeasedHandler<M> handler) {
    public void receive(InboxBatch<M> inbox) {
        for (int index : inbox.all()) {
            if (!inbox.stillToTry(List.of(index)).isEmpty()) {
                decide(inbox, index, run(inbox.get(index)));
            }
        }
    }

    @SuppressWarnings("NullAway") // Null is the one value of work without a result.
    private Outcome<@Nullable Void> run(Message<M> delivery) {
        return operation.tryRun(delivery.call(), attempt -> {
            handler.handle(attempt, delivery.value());
            return null;
        });
    }

    private void decide(InboxBatch<M> inbox, int index, Outcome<@Nullable Void> outcome) {
        if (outcome instanceof Outcome.Completed || outcome instanceof Outcome.Rejected) {
            inbox.decide(index, Outcomes.isFirstAnswer(outcome) ? Decision.HANDLED : Decision.DUPLICATE);
        } else if (outcome instanceof Outcome.Failed<?> failed) {
            boolean waits = failed.inDoubt() || FailureClassifier.isOutage(failed.cause());
            inbox.decide(index, new Decision(waits ? Verdict.Kind.WAIT : Verdict.Kind.FAILED, failed.cause()));
        } else if (outcome instanceof Outcome.Refused<?> refused) {
            if (refused.reason() == RefusedException.Reason.STORE_UNAVAILABLE) {
                inbox.waitForStore(refused.exception());
            } else {
                inbox.refuse(index, refused.exception(), operation::status);
            }
        }
    }
}

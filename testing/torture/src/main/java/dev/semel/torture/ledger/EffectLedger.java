package dev.semel.torture.ledger;

import static java.util.stream.Collectors.toSet;

import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.ledger.Finding.Violation;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import dev.semel.torture.node.Timing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;

/** The ledger of keyed operations: each must have all its effects once, or be rejected and have none. */
public sealed class EffectLedger extends Ledger permits CancelLedger {
    private final ToIntFunction<OrderKind> legs;

    public EffectLedger(ToIntFunction<OrderKind> legs) {
        this.legs = legs;
    }

    @Override
    public void recordAnswer(Order order, int node, long sentAt, long at, Answer answer) {
        order.note(at, node, "answered", answer);
        if (!answer.isFinal()) {
            return;
        }
        if (order.answers.stream()
                .noneMatch(known ->
                        known.status() == answer.status() && known.text().equals(answer.text()))) {
            order.answers.add(answer);
        }
        if (answer.status() == Answer.Status.CANCELLED) {
            // A request that was sent before this may still have come to the bank, which then refused or lost it.
            order.recordedBy = Math.min(order.recordedBy, at);
            return;
        }
        // Only an owner that was superseded, or that timed out waiting for the store, gives a result that is not
        // stored. Neither can happen within a lease.
        if (answer.replayed() || at - sentAt < Timing.LEASE.toMillis() - EventLoop.CLOCK_TOLERANCE_MILLIS) {
            order.recordedBy = Math.min(order.recordedBy, at);
        }
    }

    @Override
    List<Finding> findDoubledOrLost() {
        List<Finding> findings = new ArrayList<>();
        for (Order order : orders) {
            long legsDone =
                    order.effects.stream().map(Order.Effect::leg).distinct().count();
            if (legsDone < order.effects.size()) {
                findings.add(new Finding(Violation.DOUBLED, "an effect happened more than once", order));
            }
            whyAnswerIsWrong(order, legsDone)
                    .ifPresent(reason -> findings.add(new Finding(Violation.LOST, reason, order)));
        }
        return findings;
    }

    Optional<String> whyAnswerIsWrong(Order order, long legsDone) {
        List<Answer> answers = order.answers.stream()
                .filter(answer -> answer.status() != Answer.Status.ACCEPTED)
                .toList();
        if (answers.isEmpty()) {
            return Optional.empty();
        }
        if (answers.size() > 1) {
            return Optional.of("its clients got different final answers");
        }
        Answer answer = answers.get(0);
        if (answer.status() == Answer.Status.REJECTED) {
            if (legsDone > 0) {
                return Optional.of("it was rejected, and had an effect");
            }
            // Transactional work leaves no trace of its rejection, so the rejection contains the order's number.
            boolean genuine =
                    order.declines.contains(answer.text()) || answer.text().startsWith(order.number + "/");
            return genuine ? Optional.empty() : Optional.of("its rejection is not its own");
        }
        if (answer.status() != Answer.Status.DONE) {
            return Optional.of("it was refused for good, without cause");
        }
        if (legsDone < legs.applyAsInt(order.kind)) {
            return Optional.of("it was reported done, and an effect is missing");
        }
        Set<String> real =
                order.effects.stream().map(effect -> "" + effect.receipt()).collect(toSet());
        Set<String> reported = Arrays.stream(answer.text().split("\\+")).collect(toSet());
        // The receipts of a doubled effect cannot all have been reported, and that is counted already.
        boolean matches = legsDone < order.effects.size() ? real.containsAll(reported) : real.equals(reported);
        return matches ? Optional.empty() : Optional.of("its result is not that of its effects");
    }
}

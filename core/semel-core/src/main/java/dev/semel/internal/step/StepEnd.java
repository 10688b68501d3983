package dev.semel.internal.step;

import dev.semel.internal.record.Journal;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StoredOutcome;
import dev.semel.internal.record.Transition;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * How a step ended for the attempt that ran it.
 *
 * @param choices the stored forms of its outcome, largest first
 */
record StepEnd(String step, List<byte[]> choices) {

    List<Transition> transitions(Duration lease) {
        return choices.stream()
                .map(choice -> StateMachine.finishStep(step, choice, lease))
                .toList();
    }

    /** Returns the different outcome that a callback stored first, if one did. That one counts. */
    Optional<byte[]> overruledIn(RecordData record) {
        if (!record.request().durable() || record.progress().phase().isFinal()) {
            return Optional.empty();
        }
        return Optional.ofNullable(Journal.of(record).outcomes().get(step))
                .filter(first -> choices.stream().noneMatch(choice -> Arrays.equals(choice, first)));
    }

    /** Returns whether a callback says that a step was rejected which succeeded here, or the reverse. */
    boolean isContradictedIn(RecordData record, boolean rejected) {
        return overruledIn(record)
                .filter(first -> StoredOutcome.isRejection(first) != rejected)
                .isPresent();
    }
}

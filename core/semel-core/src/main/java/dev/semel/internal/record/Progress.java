package dev.semel.internal.record;

import dev.semel.internal.record.RecordData.Request;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How far a record's work has got.
 *
 * @param owner the token of the attempt that may write, or 0 if none may
 * @param step the name of the outside step whose effect is pending, or empty
 * @param cause why the owner stopped, for people to read; never empty in doubt or when interrupted
 * @param resumedAt when a retry last resumed between two steps, or 0: no pending step began before that
 */
public record Progress(
        Phase phase, long owner, String step, int finishedSteps, String cause, long resumedAt, Durable durable) {

    /**
     * What the header of durable work adds.
     *
     * @param attempts how many attempts have begun since a step last finished
     * @param parked whether no node tries again until an operator says so
     * @param undoing whether the finished steps are to be undone
     * @param suspendedStep a step that waits to be rerun while a step that a deploy added before it is pending, or empty
     */
    public record Durable(int attempts, boolean parked, boolean undoing, String suspendedStep) {
        public static final Durable NONE = new Durable(0, false, false, "");

        /** Returns this state with a new count of attempts, and not parked. */
        Durable withAttempts(int count) {
            return new Durable(count, false, undoing, suspendedStep);
        }

        Durable asParked() {
            return new Durable(attempts, true, undoing, suspendedStep);
        }

        Durable asUndoing() {
            return new Durable(attempts, parked, true, suspendedStep);
        }

        Durable withSuspended(String step) {
            return new Durable(attempts, parked, undoing, step);
        }
    }

    /** Returns the progress of a record that no attempt owns or ever will. */
    static Progress ended(Phase phase) {
        return new Progress(phase, 0, "", 0, "", 0, Durable.NONE);
    }

    static Progress claimed(Request request, long owner, long resumedAt) {
        Durable durable = Durable.NONE.withAttempts(request.durable() ? 1 : 0);
        return new Progress(
                request.stepped() ? Phase.BETWEEN_STEPS : Phase.WORKING, owner, "", 0, "", resumedAt, durable);
    }

    /** Returns the outside step that has begun and not ended, if there is one. */
    public Optional<String> pendingStep() {
        return Optional.of(step).filter(name -> !name.isEmpty());
    }

    /** Returns every step that has begun and not ended, the latest first. */
    public List<String> pendingSteps() {
        return Stream.of(step, durable.suspendedStep())
                .filter(name -> !name.isEmpty())
                .toList();
    }

    Progress takenOver(long newOwner, long newResumedAt) {
        return new Progress(
                Phase.of(false, phase.hasPendingEffect()), newOwner, step, finishedSteps, "", newResumedAt, durable);
    }

    /** Returns the progress once an outside step has begun. Another step that is pending stays so, behind it. */
    Progress inStep(String name) {
        return atWork(
                Stream.concat(Stream.of(name), pendingSteps().stream())
                        .distinct()
                        .toList(),
                finishedSteps);
    }

    /** Returns the progress once a step is no longer pending, whether or not it finished. */
    Progress afterStep(String name, int finished) {
        return atWork(
                pendingSteps().stream().filter(other -> !other.equals(name)).toList(), finished);
    }

    Progress withNothingPending() {
        return atWork(List.of(), finishedSteps);
    }

    Progress in(Phase newPhase, String newCause) {
        return new Progress(newPhase, owner, step, finishedSteps, newCause, resumedAt, durable);
    }

    Progress with(Durable changed) {
        return new Progress(phase, owner, step, finishedSteps, cause, resumedAt, changed);
    }

    Progress backAtWork() {
        return atWork(pendingSteps(), finishedSteps);
    }

    /** An owner that was slow may find its work parked. Work that goes on is no longer parked. */
    private Progress atWork(List<String> pending, int finished) {
        String current = pending.isEmpty() ? "" : pending.get(0);
        Durable rest = durable.withAttempts(durable.attempts()).withSuspended(pending.size() > 1 ? pending.get(1) : "");
        return new Progress(Phase.of(false, !pending.isEmpty()), owner, current, finished, "", resumedAt, rest);
    }
}

package dev.semel.internal.step;

import dev.semel.Step;
import dev.semel.internal.Text;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.Progress;
import dev.semel.internal.record.StoredOutcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an attempt on the path that earlier attempts took. A step may run only on a path that every later attempt will
 * take too, or its effect could happen twice. The one exception is a step that a deploy has added to durable work in
 * flight: it runs where the body comes to it. Used by one thread.
 */
public final class StepPath {
    private final Map<String, Step<?>> declared;
    private final String subject;
    private final Set<String> passed = new HashSet<>();
    private final Set<String> undos = new HashSet<>();

    /** The outside steps that may have had their effect and have not ended. */
    private final List<String> pending;

    /** A pending step whose doubt policy was not the one that allowed this attempt, or empty. */
    private final String suspended;

    private Map<String, byte[]> finishedEarlier = Map.of();
    private Collection<String> declaredAtStart;
    private Collection<String> settledEarly = List.of();

    /** The steps of durable work that were rejected and that this node does not declare. It must not go on without them. */
    private List<String> rejectedUndeclared = List.of();

    /** A step that failed without leaving a record, so that a resumed call would run it again. */
    private @Nullable String unrecorded;

    StepPath(Map<String, Step<?>> declared, Progress progress, String subject) {
        this.declared = declared;
        this.declaredAtStart = declared.keySet();
        this.pending = new ArrayList<>(progress.pendingSteps());
        this.suspended = progress.durable().suspendedStep();
        this.subject = subject;
    }

    /** Takes the steps that earlier attempts finished, and returns the size of their outcomes. */
    int resumeFrom(Journal journal) {
        finishedEarlier = journal.outcomes();
        journal.input().ifPresent(input -> {
            declaredAtStart = input.declaredSteps();
            settledEarly = input.earlySteps();
            rejectedUndeclared = undeclared()
                    .filter(step -> StoredOutcome.isRejection(Objects.requireNonNull(finishedEarlier.get(step))))
                    .toList();
        });
        return finishedEarlier.values().stream()
                .mapToInt(outcome -> outcome.length)
                .sum();
    }

    /** Checks that the work may name this step now. Returns its stored outcome, or null if it has none. */
    byte @Nullable [] outcomeOf(Step<?> step) {
        if (!step.equals(declared.get(step.name()))) {
            throw new IllegalStateException(
                    nameOf(step) + " is not one of the objects given to steps(...) on the operation");
        }
        if (passed.contains(step.name())) {
            throw new IllegalStateException(
                    nameOf(step) + " was run twice in one call. Give each effect a step of its own");
        }
        return finishedEarlier.get(step.name());
    }

    /** Checks that a step without an outcome may run now. */
    void checkMayRun(Step<?> step) {
        if (unrecorded != null && !unrecorded.equals(step.name())) {
            throw new IllegalStateException(nameOf(step) + " was not run, because step " + Text.quote(unrecorded)
                    + " failed without leaving a record, so a resumed call would try that one again. Run it again or"
                    + " let its exception through; to go on to other steps, declare the exception with rejects(...)");
        }
        if (suspended.equals(step.name())) {
            throw new IllegalStateException(nameOf(step) + " is in doubt, and waits for its own doubt policy");
        }
        Optional<String> missed = missedBefore(step).or(rejectedUndeclared.stream()::findFirst);
        if (isAddedByDeploy(step)) {
            // It may be an old step under a new name. And the header has room for only two pending steps.
            missed = undeclared()
                    .findFirst()
                    .or(() -> pending.stream().skip(isPending(step) ? 2 : 1).findFirst());
        }
        if (missed.isPresent()) {
            throw leftPathAt(missed.get());
        }
    }

    /** Notes a step that the body has registered as an undo. It is not on the body's own path. */
    public void registerUndo(Step<?> step) {
        outcomeOf(step);
        if (!undos.add(step.name())) {
            throw new IllegalStateException(
                    nameOf(step) + " was given to onUndo twice. Give each effect a step of its own");
        }
    }

    /** Returns whether the body must get past this step, which a deploy added, to reach steps that have run. */
    public boolean standsBeforeFinishedStep(Step<?> step) {
        return isAddedByDeploy(step) && missedBefore(step).isPresent();
    }

    /** Returns why the record cannot complete: a step that has run or is pending, and that the work did not come to. */
    public Optional<Throwable> obstacleToCompletion() {
        return Stream.concat(pending.stream(), unpassed())
                .findFirst()
                .or(rejectedUndeclared.stream()::findFirst)
                .map(this::leftPathAt);
    }

    /** Returns why the undos cannot run: the body did not come to a step that has run, so one of them may be missing. */
    public Optional<Throwable> obstacleToUndo() {
        return Stream.concat(pending.stream(), unpassed())
                .filter(step -> !undos.contains(step))
                .findFirst()
                .or(undeclared()::findFirst)
                .map(this::leftPathAt);
    }

    /** Returns whether an earlier attempt finished a step that this node does not declare. */
    public boolean hasUndeclaredStep() {
        return undeclared().findAny().isPresent();
    }

    public int passedCount() {
        return passed.size();
    }

    /** Returns how many steps this attempt knows to have an outcome in the record. */
    public int finishedCount() {
        return (int) Stream.concat(finishedEarlier.keySet().stream(), passed.stream())
                .distinct()
                .count();
    }

    public boolean hasPending() {
        return !pending.isEmpty();
    }

    /** Returns whether this is the only step that is pending, and the work has come to every step that has finished. */
    boolean hasNothingBehind(Step<?> step) {
        return pending.equals(List.of(step.name()))
                && rejectedUndeclared.isEmpty()
                && unpassed().findAny().isEmpty();
    }

    boolean isPending(Step<?> step) {
        return pending.contains(step.name());
    }

    void setPending(Step<?> step, boolean isPending) {
        pending.remove(step.name());
        if (isPending) {
            pending.add(0, step.name());
        }
    }

    void passed(Step<?> step) {
        passed.add(step.name());
        unrecorded = null;
    }

    void setUnrecorded(@Nullable Step<?> step) {
        unrecorded = step == null ? null : step.name();
    }

    private Optional<String> missedBefore(Step<?> step) {
        Stream<String> finished = unpassed().filter(other -> !settledEarly.contains(other) && !undos.contains(other));
        boolean isUndo = undos.contains(step.name());
        // A step that a deploy added is pending in front of the one that it interrupted, and runs first.
        Stream<String> inDoubt = pending.stream()
                .takeWhile(other -> !other.equals(step.name()))
                .filter(other -> isUndo || !undos.contains(other));
        return Stream.concat(finished, inDoubt).findFirst();
    }

    /** Returns the steps that are still declared, that an earlier attempt finished, and that this one has not come to. */
    private Stream<String> unpassed() {
        return finishedEarlier.keySet().stream().filter(step -> declared.containsKey(step) && !passed.contains(step));
    }

    private Stream<String> undeclared() {
        return finishedEarlier.keySet().stream().filter(step -> !declared.containsKey(step));
    }

    private boolean isAddedByDeploy(Step<?> step) {
        return !declaredAtStart.contains(step.name());
    }

    private IllegalStateException leftPathAt(String step) {
        return new IllegalStateException("An earlier attempt at the call with " + subject + " came to step "
                + Text.quote(step) + ", and this one did not. The work must take the same path on every attempt");
    }

    private static String nameOf(Step<?> step) {
        return "Step " + Text.quote(step.name());
    }
}

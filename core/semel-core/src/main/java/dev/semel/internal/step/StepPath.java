package dev.semel.internal.step;

import dev.semel.Step;
import dev.semel.internal.Text;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.RecordData.Progress;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an attempt on the path that earlier attempts took. A new step may run only on a path that every later attempt
 * will take too, or its effect could happen twice. Used by one thread.
 */
final class StepPath {
    private final Map<String, Step<?>> declared;
    private final String subject;
    private final Set<String> passed = new HashSet<>();
    private Map<String, byte[]> finishedEarlier = Map.of();

    /** The outside step that may have had its effect and has not ended. */
    private @Nullable String pending;

    /** A step that failed without leaving a record, so that a resumed call would run it again. */
    private @Nullable String unrecorded;

    StepPath(Map<String, Step<?>> declared, Progress progress, String subject) {
        this.declared = declared;
        this.pending = progress.pendingStep().orElse(null);
        this.subject = subject;
    }

    /** Takes the steps that earlier attempts finished, and returns the size of their outcomes. */
    int resumeFrom(Journal journal) {
        finishedEarlier = journal.outcomes();
        return finishedEarlier.values().stream()
                .mapToInt(outcome -> outcome.length)
                .sum();
    }

    /** Checks that the work may come to this step now. Returns its stored outcome, or null if it is yet to run. */
    byte @Nullable [] enter(Step<?> step) {
        String name = "Step " + Text.quote(step.name());
        if (!step.equals(declared.get(step.name()))) {
            throw new IllegalStateException(name + " is not one of the objects given to steps(...) on the operation");
        }
        if (passed.contains(step.name())) {
            throw new IllegalStateException(name + " was run twice in one call. Give each effect a step of its own");
        }
        byte[] finished = finishedEarlier.get(step.name());
        if (finished != null) {
            return finished;
        }
        if (unrecorded != null && !unrecorded.equals(step.name())) {
            throw new IllegalStateException(name + " was not run, because step " + Text.quote(unrecorded)
                    + " failed without leaving a record, so a resumed call would try that one again. Run it again or"
                    + " let its exception through; to go on to other steps, declare the exception with rejects(...)");
        }
        Optional<String> missed = skipped().or(() -> pending().filter(other -> !other.equals(step.name())));
        if (missed.isPresent()) {
            throw leftPathAt(missed.get());
        }
        return null;
    }

    void passed(Step<?> step) {
        passed.add(step.name());
        unrecorded = null;
    }

    void failedWithoutRecord(Step<?> step) {
        unrecorded = step.name();
    }

    Optional<String> pending() {
        return Optional.ofNullable(pending);
    }

    void setPending(@Nullable String step) {
        pending = step;
    }

    /** Returns a step that is still declared, that an earlier attempt finished, and that this one has not come to. */
    Optional<String> skipped() {
        return finishedEarlier.keySet().stream()
                .filter(step -> declared.containsKey(step) && !passed.contains(step))
                .findFirst();
    }

    IllegalStateException leftPathAt(String step) {
        return new IllegalStateException("An earlier attempt at the call with " + subject + " came to step "
                + Text.quote(step) + ", and this one did not. The work must take the same path on every attempt");
    }
}

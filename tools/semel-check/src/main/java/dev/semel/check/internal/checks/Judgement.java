package dev.semel.check.internal.checks;

import dev.semel.check.Verdict;
import java.util.List;
import java.util.stream.Stream;

/** A verdict with its reason and evidence, before they are made safe to print. */
record Judgement(Verdict verdict, String reason, List<Trial> evidence) {
    static Judgement skipped(String reason) {
        return new Judgement(Verdict.SKIPPED, reason, List.of());
    }

    static Judgement passed(String reason) {
        return new Judgement(Verdict.PASSED, reason, List.of());
    }

    static Judgement warning(String reason) {
        return new Judgement(Verdict.WARNING, reason, List.of());
    }

    static Judgement inconclusive(String reason) {
        return new Judgement(Verdict.INCONCLUSIVE, reason, List.of());
    }

    static Judgement failed(String reason) {
        return new Judgement(Verdict.FAILED, reason, List.of());
    }

    /** Returns the first of those with the worst verdict. */
    static Judgement worst(Stream<Judgement> judgements) {
        return judgements
                .reduce((one, next) -> next.verdict.compareTo(one.verdict) > 0 ? next : one)
                .orElseThrow();
    }

    /** Attaches the trials to show. A check that passed or was skipped shows none. */
    Judgement withEvidence(Trial... trials) {
        return verdict == Verdict.PASSED || verdict == Verdict.SKIPPED
                ? this
                : new Judgement(verdict, reason, List.of(trials));
    }

    Judgement withReasonIfPassed(String passed) {
        return verdict == Verdict.PASSED ? passed(passed) : this;
    }
}

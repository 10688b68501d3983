package dev.semel.check.internal.report;

import dev.semel.check.Verdict;
import java.util.Comparator;
import java.util.List;

/** The results of all checks of a run, with the method and URL that it tested and the number of requests sent. */
public record RunResult(String target, int requests, List<CheckResult> checks) {
    public Verdict verdict() {
        return checks.stream()
                .map(CheckResult::verdict)
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    long count(Verdict verdict) {
        return checks.stream().filter(check -> check.verdict() == verdict).count();
    }
}

package dev.semel.check.internal.report;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.SKIPPED;
import static dev.semel.check.Verdict.WARNING;

import dev.semel.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a report as a table, for people. */
public final class TextReport {
    private static final String ROW = "%-14s%-14s%s";
    private static final int REASON_WIDTH = 72;

    private TextReport() {}

    public static String of(RunResult run) {
        List<String> lines = new ArrayList<>(List.of(run.target(), "", ROW.formatted("CHECK", "VERDICT", "WHY")));
        for (CheckResult result : run.checks()) {
            List<String> reason = wrapped(result.reason());
            Verdict verdict = result.verdict();
            lines.add(ROW.formatted(
                    result.check(), verdict == FAILED ? verdict.name() : CheckResult.word(verdict), reason.get(0)));
            reason.stream().skip(1).forEach(more -> lines.add(ROW.formatted("", "", more)));
        }
        for (CheckResult result : withEvidenceToShow(run)) {
            lines.addAll(List.of("", "Evidence for " + result.check() + ":"));
            result.evidence().forEach(line -> lines.add("  " + line));
        }
        lines.addAll(List.of("", summary(run)));
        return String.join("\n", lines);
    }

    /** Returns the failures. If nothing failed or passed, returns the first result with evidence, which shows why. */
    private static List<CheckResult> withEvidenceToShow(RunResult run) {
        Stream<CheckResult> withEvidence =
                run.checks().stream().filter(result -> !result.evidence().isEmpty());
        return run.count(FAILED) + run.count(PASSED) == 0
                ? withEvidence.limit(1).toList()
                : withEvidence.filter(result -> result.verdict() == FAILED).toList();
    }

    private static String summary(RunResult run) {
        return Stream.of(FAILED, INCONCLUSIVE, WARNING, PASSED, SKIPPED)
                .filter(verdict -> run.count(verdict) > 0)
                .map(verdict -> run.count(verdict) + " " + (verdict == WARNING ? "warned" : CheckResult.word(verdict)))
                .collect(Collectors.joining(", ", "", ". Requests sent: " + run.requests() + "."));
    }

    private static List<String> wrapped(String text) {
        List<String> lines = new ArrayList<>();
        String rest = text;
        while (rest.length() > REASON_WIDTH && rest.lastIndexOf(' ', REASON_WIDTH) > 0) {
            int end = rest.lastIndexOf(' ', REASON_WIDTH);
            lines.add(rest.substring(0, end));
            rest = rest.substring(end + 1);
        }
        lines.add(rest);
        return lines;
    }
}

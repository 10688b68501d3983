package dev.semel.check.internal.report;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.SKIPPED;
import static dev.semel.check.Verdict.WARNING;

import dev.semel.check.Finding;
import dev.semel.check.Report;
import dev.semel.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A report for people. */
public final class TextReport {
    private static final String ROW = "%-14s%-14s%s";
    private static final int REASON_WIDTH = 72;

    private TextReport() {}

    public static String of(Report report) {
        List<String> lines = new ArrayList<>(List.of(report.target(), "", ROW.formatted("CHECK", "VERDICT", "WHY")));
        for (Finding finding : report.findings()) {
            List<String> reason = wrapped(finding.reason());
            Verdict verdict = finding.verdict();
            lines.add(
                    ROW.formatted(finding.check(), verdict == FAILED ? verdict.name() : verdict.word(), reason.get(0)));
            reason.stream().skip(1).forEach(more -> lines.add(ROW.formatted("", "", more)));
        }
        for (Finding finding : worthShowing(report)) {
            lines.addAll(List.of("", "Evidence for " + finding.check() + ":"));
            finding.evidence().forEach(line -> lines.add("  " + line));
        }
        lines.addAll(List.of("", summary(report)));
        return String.join("\n", lines);
    }

    /** Every failure; and if nothing passed either, the first exchange, which shows what stood in the way. */
    private static List<Finding> worthShowing(Report report) {
        Stream<Finding> proven =
                report.findings().stream().filter(finding -> !finding.evidence().isEmpty());
        return report.count(FAILED) + report.count(PASSED) == 0
                ? proven.limit(1).toList()
                : proven.filter(finding -> finding.verdict() == FAILED).toList();
    }

    private static String summary(Report report) {
        return Stream.of(FAILED, INCONCLUSIVE, WARNING, PASSED, SKIPPED)
                .filter(verdict -> report.count(verdict) > 0)
                .map(verdict -> report.count(verdict) + " " + (verdict == WARNING ? "warned" : verdict.word()))
                .collect(Collectors.joining(", ", "", ". Requests sent: " + report.requests() + "."));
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

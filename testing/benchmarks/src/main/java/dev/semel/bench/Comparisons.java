package dev.semel.bench;

import java.util.List;
import java.util.Locale;

/** A report whose every row compares one contender with another from the same {@link Contest}. */
public final class Comparisons {

    private final Report report =
            new Report("Where", "Subject", "A second", "p99, ms", "Against", "A second", "p99, ms", "Ratio");

    /**
     * Adds a row whose ratio is that of the median rates, if both took part. CPU time, a guide for tuning, goes to
     * standard error.
     */
    public void add(String where, ContenderResult subject, ContenderResult baseline) {
        if (subject.turns().isEmpty() || baseline.turns().isEmpty()) {
            return;
        }
        report.row(
                List.of(
                        where,
                        subject.name(),
                        subject.perSecond().withSpread(),
                        millis(subject),
                        baseline.name(),
                        baseline.perSecond().withSpread(),
                        millis(baseline)),
                subject.perSecond().median() / baseline.perSecond().median());
        System.err.printf(
                Locale.ROOT,
                "%s, CPU microseconds an operation: %s %.1f; %s %.1f%n",
                where,
                subject.name(),
                subject.cpuMicrosPerOperation(),
                baseline.name(),
                baseline.cpuMicrosPerOperation());
    }

    public Report report() {
        return report;
    }

    private static String millis(ContenderResult result) {
        return String.format(Locale.ROOT, "%.1f", result.p99Millis());
    }
}

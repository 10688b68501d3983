package dev.semel.check;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.SKIPPED;

import dev.semel.check.internal.report.JsonReport;
import dev.semel.check.internal.report.TextReport;
import dev.semel.check.internal.report.XmlReport;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** What a run found. Every form of it is safe to print or publish, as a {@link Finding} is. */
public final class Report {
    /** The checks that an endpoint which runs every retry again can pass. */
    private static final Set<String> SIDE_CHECKS = Set.of("fresh-key", "safe-methods", "head", "options", "effects");

    private final String target;
    private final int requests;
    private final List<Finding> findings;

    public Report(String target, int requests, List<Finding> findings) {
        this.target = target;
        this.requests = requests;
        this.findings = List.copyOf(findings);
    }

    /** One for each check. */
    public List<Finding> findings() {
        return findings;
    }

    /** The gravest verdict of any check: failed, then inconclusive, then warning, then passed. */
    public Verdict verdict() {
        return findings.stream()
                .map(Finding::verdict)
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    /**
     * Whether the run showed anything about retries. It did not if nothing failed and every check that repeats the
     * request was inconclusive, as with an expired token, or with answers that all look alike and no count of effects.
     */
    public boolean isConclusive() {
        List<Finding> made = findings.stream()
                .filter(finding -> finding.verdict() != SKIPPED)
                .toList();
        List<Finding> ofRetries = made.stream()
                .filter(finding -> !SIDE_CHECKS.contains(finding.check()))
                .toList();
        return verdict() == FAILED
                || (ofRetries.isEmpty() ? made : ofRetries).stream().anyMatch(it -> it.verdict() != INCONCLUSIVE);
    }

    /**
     * Requires that every check that applies has passed.
     *
     * @throws AssertionError with the whole report, if one failed, warned or was inconclusive
     */
    public void assertPassed() {
        if (verdict() != PASSED) {
            throw new AssertionError(toString());
        }
    }

    /**
     * Requires that no check has failed, and that the run {@linkplain #isConclusive() is conclusive}.
     *
     * @throws AssertionError with the whole report, otherwise
     */
    public void assertNotFailed() {
        if (verdict() == FAILED || !isConclusive()) {
            throw new AssertionError(toString());
        }
    }

    /** One JSON object on one line, in ASCII. */
    public String toJson() {
        return JsonReport.of(this);
    }

    /**
     * A JUnit XML document, to be stored as UTF-8, with a test case for each check.
     *
     * @param strict whether a warning or an inconclusive check is a failure, rather than a skipped test. Both
     *     always are if the run is not {@linkplain #isConclusive() conclusive}
     */
    public String toJUnitXml(boolean strict) {
        return XmlReport.of(this, strict || !isConclusive());
    }

    /** A table of the findings, the evidence for each failure, and a summary. */
    @Override
    public String toString() {
        return TextReport.of(this);
    }

    public String target() {
        return target;
    }

    public int requests() {
        return requests;
    }

    public long count(Verdict verdict) {
        return findings.stream().filter(finding -> finding.verdict() == verdict).count();
    }
}

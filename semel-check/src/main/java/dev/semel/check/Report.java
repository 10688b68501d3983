package dev.semel.check;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.PASSED;

import java.util.Comparator;
import java.util.List;

/** What a run found. Every form of it is safe to print or publish, as a {@link Finding} is. */
public final class Report {
    private final String target;
    private final int requests;
    private final List<Finding> findings;

    Report(String target, int requests, List<Finding> findings) {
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
     * Requires that no check has failed. That is also so of an endpoint that refused every request, so prefer {@link
     * #assertPassed}.
     *
     * @throws AssertionError with the whole report, if one has
     */
    public void assertNotFailed() {
        if (verdict() == FAILED) {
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
     * @param strict whether a warning or an inconclusive check is a failure, rather than a skipped test
     */
    public String toJUnitXml(boolean strict) {
        return XmlReport.of(this, strict);
    }

    /** A table of the findings, the evidence for each failure, and a summary. */
    @Override
    public String toString() {
        return TextReport.of(this);
    }

    String target() {
        return target;
    }

    int requests() {
        return requests;
    }

    long count(Verdict verdict) {
        return findings.stream().filter(finding -> finding.verdict() == verdict).count();
    }
}

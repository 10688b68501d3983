package dev.semel.check;

import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.SKIPPED;

import dev.semel.check.internal.report.JsonReport;
import dev.semel.check.internal.report.RunResult;
import dev.semel.check.internal.report.TextReport;
import dev.semel.check.internal.report.XmlReport;
import java.util.List;
import java.util.Set;

/** What a run found. Every form of it is safe to print or publish, as a {@link Finding} is. */
public final class Report {
    /** An endpoint can pass these checks even if it runs every retry again. */
    private static final Set<String> NOT_ABOUT_RETRIES =
            Set.of("fresh-key", "cancel", "safe-methods", "head", "options", "effects");

    private final RunResult result;
    private final List<Finding> findings;

    Report(RunResult result) {
        this.result = result;
        this.findings = result.checks().stream().map(Finding::new).toList();
    }

    /** Returns one finding for each check. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns the worst verdict of any check: failed, then inconclusive, then warning, then passed. */
    public Verdict verdict() {
        return result.verdict();
    }

    /**
     * Returns whether the run showed anything about retries. It did not if nothing failed and every check that repeats
     * the request was inconclusive. That happens with an expired token, or with responses that all look alike and no
     * count of effects.
     */
    public boolean isConclusive() {
        List<Finding> made = findings.stream()
                .filter(finding -> finding.verdict() != SKIPPED)
                .toList();
        List<Finding> ofRetries = made.stream()
                .filter(finding -> !NOT_ABOUT_RETRIES.contains(finding.check()))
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
     * @throws AssertionError with the whole report, if a check failed or the run is not conclusive
     */
    public void assertNotFailed() {
        if (verdict() == FAILED || !isConclusive()) {
            throw new AssertionError(toString());
        }
    }

    /** Returns the report as one JSON object on one line, in ASCII. */
    public String toJson() {
        return JsonReport.of(result);
    }

    /**
     * Returns a JUnit XML document, to be stored as UTF-8, with a test case for each check.
     *
     * @param strict whether a warning or an inconclusive check is a failure, rather than a skipped test. Both
     *     always are if the run is not {@linkplain #isConclusive() conclusive}
     */
    public String toJUnitXml(boolean strict) {
        return XmlReport.of(result, strict || !isConclusive());
    }

    /** Returns a table of the findings, the evidence for each failure, and a summary. */
    @Override
    public String toString() {
        return TextReport.of(result);
    }
}

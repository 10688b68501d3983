package dev.semel.check;

import dev.semel.check.internal.report.CheckResult;
import java.util.List;

/** The outcome of one check. It is safe to print: credentials are masked, and control characters escaped. */
public final class Finding {
    private final CheckResult result;

    Finding(CheckResult result) {
        this.result = result;
    }

    /**
     * Returns the check's name: {@code fresh-key}, {@code retry}, {@code race}, {@code hang-up}, {@code changed-body},
     * {@code other-user}, {@code repeat}, {@code safe-methods}, {@code head}, {@code options} or {@code effects}. A
     * later release may add others.
     */
    public String check() {
        return result.check();
    }

    /** Returns what the check concluded. */
    public Verdict verdict() {
        return result.verdict();
    }

    /** Returns the reason for the verdict, on one line. The wording is for people, and may change. */
    public String reason() {
        return result.reason();
    }

    /** Returns the requests and responses behind the verdict, as lines of text; none if it is passed or skipped. */
    public List<String> evidence() {
        return result.evidence();
    }

    @Override
    public String toString() {
        return check() + " " + CheckResult.word(verdict()) + ": " + reason();
    }
}

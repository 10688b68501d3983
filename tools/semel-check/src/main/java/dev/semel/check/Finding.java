package dev.semel.check;

import java.util.List;

/** The outcome of one check. Its text is safe to print: credentials are masked, and control characters spelt out. */
public final class Finding {
    private final String check;
    private final Verdict verdict;
    private final String reason;
    private final List<String> evidence;

    public Finding(String check, Verdict verdict, String reason, List<String> evidence) {
        this.check = check;
        this.verdict = verdict;
        this.reason = reason;
        this.evidence = List.copyOf(evidence);
    }

    /**
     * The check's name: {@code fresh-key}, {@code retry}, {@code race}, {@code hang-up}, {@code changed-body}, {@code
     * other-user}, {@code repeat}, {@code safe-methods}, {@code head}, {@code options} or {@code effects}. A later
     * release may add others.
     */
    public String check() {
        return check;
    }

    /** What it concluded. */
    public Verdict verdict() {
        return verdict;
    }

    /** Why, on one line. The wording is for people, and may change. */
    public String reason() {
        return reason;
    }

    /** The requests and answers behind the verdict, as lines for people. Empty if the check passed or was skipped. */
    public List<String> evidence() {
        return evidence;
    }

    @Override
    public String toString() {
        return check + " " + verdict.word() + ": " + reason;
    }
}

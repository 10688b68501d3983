package dev.semel.check.internal.report;

import dev.semel.check.Verdict;
import java.util.List;
import java.util.Locale;

/** The result of one check, as text that is safe to print. */
public record CheckResult(String check, Verdict verdict, String reason, List<String> evidence) {
    /** Returns the verdict as reports spell it. */
    public static String word(Verdict verdict) {
        return verdict.name().toLowerCase(Locale.ROOT);
    }
}

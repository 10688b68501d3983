package dev.semel.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.assertj.core.api.ListAssert;

/** Assertions on a report that show all of it when they fail. */
final class Reports {
    private Reports() {}

    /** The checks with this verdict. */
    static ListAssert<String> assertThose(Verdict verdict, Report report) {
        return assertThat(report.findings().stream()
                        .filter(finding -> finding.verdict() == verdict)
                        .map(Finding::check))
                .as("the checks that are %s in%n%s%n", verdict, report);
    }

    static Finding finding(String check, Report report) {
        return report.findings().stream()
                .filter(finding -> finding.check().equals(check))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + check + " in\n" + report));
    }

    static List<String> words(String text) {
        return text == null ? List.of() : List.of(text.split(" +", -1));
    }
}

package dev.semel.check;

import static dev.semel.check.Reports.assertThose;
import static dev.semel.check.Reports.finding;
import static dev.semel.check.Reports.words;
import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.SKIPPED;
import static dev.semel.check.Verdict.WARNING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.check.Payments.Fault;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlantedFaultsTest {
    @Test
    void aSoundServicePassesEveryCheckThatApplies() throws IOException {
        try (Payments payments = new Payments(Fault.NONE)) {
            Report report = payments.check().build().run();

            report.assertPassed();
            assertThose(SKIPPED, report).containsExactly("cancel", "head");
        }
    }

    /** Whether an abandoned request is seen at all depends on timing, so some faults may fail that check too. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            IGNORES_KEYS              | retry race hang-up changed-body |
            CHARGES_AGAIN_BUT_REPLAYS | retry                           | race hang-up
            LOOKS_THEN_INSERTS        | race                            |
            FORGETS_ON_HANG_UP        | hang-up                         |
            DROPS_WORK_ON_HANG_UP     | hang-up                         |
            IGNORES_THE_BODY          | changed-body                    |
            KEYS_BY_BODY_TOO          | changed-body                    |
            KEYS_BY_BODY_ALONE        | fresh-key changed-body          |
            SHARES_KEYS_AMONG_USERS   | other-user                      |
            TELLS_OTHER_USERS_THE_ID  | other-user                      |
            CHARGES_ON_GET            | safe-methods                    |
            """)
    void eachFaultFailsItsOwnCheck(Fault fault, String must, String may) throws IOException {
        try (Payments payments = new Payments(fault)) {
            Report report = payments.check().build().run();

            assertThose(FAILED, report)
                    .filteredOn(check -> !words(may).contains(check))
                    .containsExactlyElementsOf(words(must));
            assertThat(words(must))
                    .allMatch(check -> !finding(check, report).evidence().isEmpty());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NONE                     |
            IGNORES_KEYS             | retry race changed-body
            LOOKS_THEN_INSERTS       | race
            FORGETS_ON_HANG_UP       |
            IGNORES_THE_BODY         | changed-body
            KEYS_BY_BODY_TOO         | changed-body
            SHARES_KEYS_AMONG_USERS  | other-user
            TELLS_OTHER_USERS_THE_ID | other-user
            """)
    void theAnswersAloneShowMostFaultsButNotWhatAHangUpDid(Fault fault, String failed) throws IOException {
        try (Payments payments = new Payments(fault)) {
            Report report = payments.blindCheck().build().run();

            assertThose(FAILED, report).containsExactlyElementsOf(words(failed));
            assertThose(INCONCLUSIVE, report).containsExactly("hang-up");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "STUCK_AFTER_HANG_UP,hang-up",
        "REFUSES_RETRIES,retry",
        "CRASHES_IN_A_RACE,race",
        "REFUSES_REUSE_WITH_400,changed-body",
        "REPLAYS_WITH_200,retry"
    })
    void aSafeDepartureFromTheDraftOnlyWarns(Fault fault, String check) throws IOException {
        try (Payments payments = new Payments(fault)) {
            Report report = payments.check().build().run();

            assertThose(WARNING, report).contains(check);
            report.assertNotFailed();
            assertThatThrownBy(report::assertPassed).isInstanceOf(AssertionError.class);
        }
    }

    @Test
    void aFailureShowsTheRequestsAndAnswersThatProveIt() throws IOException {
        try (Payments payments = new Payments(Fault.IGNORES_KEYS)) {
            Report report = payments.blindCheck().build().run();

            assertThatThrownBy(report::assertNotFailed)
                    .isInstanceOf(AssertionError.class)
                    .message()
                    .containsSubsequence(
                            "retry         FAILED",
                            "Evidence for retry:",
                            "> POST " + payments.server.url("/payments"),
                            "> Authorization: ***",
                            "> Idempotency-Key: " + payments.server.calls.get(0).key(),
                            "> " + Payments.BODY,
                            "< 201",
                            "payment-1",
                            "Retry 1 (the same request)",
                            "payment-3",
                            "3 failed");
        }
    }
}

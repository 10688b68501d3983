package dev.semel.check;

import static dev.semel.check.Reports.assertThose;
import static dev.semel.check.Reports.finding;
import static dev.semel.check.Reports.words;
import static dev.semel.check.Server.reply;
import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.PASSED;
import static dev.semel.check.Verdict.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.check.Payments.Fault;
import dev.semel.check.Server.Call;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What can be told from answers alone, whatever else they carry. */
class AnswersTest {
    private static final List<String> BY_ANSWERS = List.of("fresh-key", "retry", "race");

    private static Report run(Fault fault, String template, boolean counted) throws IOException {
        try (Payments payments = new Payments(fault)) {
            payments.receipt = (call, n) -> template.replace("$N", String.valueOf(n))
                    .replace("$KEY", call.key())
                    .replace("$BODY", call.body())
                    .replace("$NOW", Instant.now().toString())
                    .replace("$MILLIS", String.valueOf(System.currentTimeMillis()))
                    .replace("$RANDOM", UUID.randomUUID().toString());
            return (counted ? payments.check() : payments.blindCheck()).build().run();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"id\":$N,\"served\":\"$NOW\",\"at\":$MILLIS,\"meta\":{\"requestId\":\"$RANDOM\"}}",
                "{\"data\":{\"orderId\":\"$N\",\"key\":\"$KEY\"},\"trace_id\":\"$RANDOM\"}",
                "<p>Receipt $N</p><footer>$NOW, request id: $RANDOM</footer>",
                "$N"
            })
    void timesAndRequestIdsNeitherHideASecondRunNorPassForOne(String template) throws IOException {
        Report sound = run(Fault.NONE, template, false);

        assertThose(PASSED, sound).containsAll(BY_ANSWERS);
        assertThose(FAILED, sound).isEmpty();
        assertThose(FAILED, run(Fault.IGNORES_KEYS, template, false)).contains("retry", "race");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{\"ok\":true}",
                "{\"ok\":true,\"key\":\"$KEY\",\"time\":\"$NOW\",\"request_id\":\"$RANDOM\"}"
            })
    void answersThatAllLookAlikeAreInconclusive(String template) throws IOException {
        Report report = run(Fault.IGNORES_KEYS, template, false);

        assertThose(INCONCLUSIVE, report).containsAll(BY_ANSWERS).contains("hang-up", "changed-body", "other-user");
        assertThat(finding("retry", report).reason()).contains("An effects URL would tell");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NONE                    |
            IGNORES_KEYS            | retry race hang-up changed-body
            IGNORES_THE_BODY        | changed-body
            SHARES_KEYS_AMONG_USERS | other-user
            """)
    void theCountSettlesWhatSuchAnswersCannot(Fault fault, String failed) throws IOException {
        Report report = run(fault, "{\"ok\":true}", true);

        assertThose(FAILED, report).containsExactlyElementsOf(words(failed));
        assertThose(INCONCLUSIVE, report).isEmpty();
    }

    @Test
    void anEchoOfTheOldBodyIsTheOldResult() throws IOException {
        Map<String, String> bodies = new ConcurrentHashMap<>();
        try (Server server = new Server(call -> reply(200, bodies.computeIfAbsent(call.key(), key -> call.body())))) {
            Report report = IdempotencyCheck.builder(server.url("/"))
                    .body("amount=5")
                    .build()
                    .run();

            assertThose(FAILED, report).containsExactly("changed-body");
        }
    }

    @Test
    void anUnknownChangingFieldBesideASteadyIdIsNotASecondRun() throws IOException {
        Report report = run(Fault.NONE, "{\"id\":$N,\"node\":\"$RANDOM\"}", false);

        assertThose(FAILED, report).isEmpty();
        assertThat(finding("retry", report).toString()).contains("warning", "/node");
    }

    @Test
    void aPageWithItsOwnTokenEachTimeIsInconclusive() throws IOException {
        Report report = run(Fault.NONE, "<p>Order $N</p><input value=\"$RANDOM\">", false);

        assertThose(FAILED, report).isEmpty();
        assertThose(INCONCLUSIVE, report).contains("retry");
    }

    @Test
    void theCountOverrulesAnswersThatOnlyLookLikeASecondRun() throws IOException {
        Report report = run(Fault.NONE, "{\"id\":\"$RANDOM\"}", true);

        assertThose(FAILED, report).isEmpty();
        assertThose(WARNING, report).contains("retry");
    }

    @ParameterizedTest
    @CsvSource({
        "POST,400", "POST,401", "POST,404", "POST,409", "POST,422", "POST,429", "POST,500", "POST,302", "POST,307",
        "GET,401", "GET,404", "GET,405", "GET,500", "PUT,400", "PUT,429", "DELETE,404", "DELETE,405", "DELETE,503"
    })
    void anEndpointThatRefusesEverythingPassesNothing(String method, int status) throws IOException {
        try (Server server = new Server(call -> call.path().equals("/count")
                ? reply(200, "0")
                : reply(status, "No", "Allow: " + method, "Location: /login?state=" + UUID.randomUUID()))) {
            Report report = IdempotencyCheck.builder(server.url("/a"))
                    .method(method)
                    .effects(server.url("/count"))
                    .effectsLag(Duration.ZERO)
                    .build()
                    .run();

            assertThat(report.findings()).extracting(Finding::verdict).containsOnly(INCONCLUSIVE);
            assertThat(report.toString()).contains("< " + status);
            assertThat(server.calls)
                    .extracting(Call::path)
                    .filteredOn(path -> !path.startsWith("/_semel/"))
                    .containsOnly("/a", "/count");
        }
    }

    @Test
    void aRateLimitThatSetsInHalfWayPassesNothingAfterIt() throws IOException {
        try (Payments payments = new Payments(Fault.IGNORES_KEYS)) {
            payments.gate = call -> Optional.of(reply(429, "")).filter(any -> payments.charges.get() >= 2);

            assertThose(INCONCLUSIVE, payments.check().build().run())
                    .contains("retry", "race", "hang-up", "changed-body", "other-user");
        }
    }

    @Test
    void aChangedBodyThatIsInvalidAnywayProvesNothing() throws IOException {
        try (Payments payments = new Payments(Fault.IGNORES_THE_BODY)) {
            payments.gate = call -> Optional.of(reply(422, "Whole notes only"))
                    .filter(any -> !call.body().contains("00"));

            assertThose(INCONCLUSIVE, payments.blindCheck().build().run()).contains("changed-body");
            assertThose(
                            FAILED,
                            payments.blindCheck()
                                    .changedBody("{\"amount\":200}")
                                    .build()
                                    .run())
                    .containsExactly("changed-body");
        }
    }

    @Test
    void aSecondUserWhoCannotSignInProvesNothing() throws IOException {
        try (Payments payments = new Payments(Fault.SHARES_KEYS_AMONG_USERS)) {
            payments.gate = call -> Optional.of(reply(403, ""))
                    .filter(any -> call.header("authorization").equals(Payments.BOB));

            assertThose(INCONCLUSIVE, payments.blindCheck().build().run()).contains("other-user");
        }
    }

    @Test
    void aRequestThatCanSucceedOnlyOnceIsNotRaced() throws IOException {
        try (Payments payments = new Payments(Fault.NONE)) {
            payments.gate = call -> Optional.of(reply(409, "That name is taken"))
                    .filter(any ->
                            !call.key().equals(payments.server.calls.get(0).key()));

            Report report = payments.blindCheck().build().run();

            assertThose(PASSED, report).contains("retry");
            assertThose(INCONCLUSIVE, report).contains("fresh-key", "race", "hang-up");
        }
    }

    @Test
    void aRefusalWithTheStatus200IsNotTheOldResult() throws IOException {
        try (Payments payments = new Payments(Fault.NONE)) {
            Map<String, String> bodies = new ConcurrentHashMap<>();
            payments.gate = call -> Optional.of(reply(200, "{\"error\":\"key reused\"}"))
                    .filter(any -> !bodies.computeIfAbsent(call.key(), key -> call.body())
                            .equals(call.body()));

            assertThose(WARNING, payments.check().build().run()).containsExactly("changed-body");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Created payment $N             | 200 | Request in progress
            {"message":"Created order $N"} | 200 | {"message":"Order $N exists"}
            {"id":$N,"state":"paid"}       | 200 | {"id":null,"state":"pending"}
            {"id":"pay-$N"}                | 202 | {"id":"job-$N"}
            """)
    void aNoticeThatTheKeyIsKnownIsNotASecondRun(String result, int status, String notice) throws IOException {
        Set<String> keys = ConcurrentHashMap.newKeySet();
        try (Server server = new Server(call -> {
            String number = String.valueOf(Integer.toUnsignedLong(call.key().hashCode()) >> 4);
            return keys.add(call.key())
                    ? reply(201, result.replace("$N", number))
                    : reply(status, notice.replace("$N", number));
        })) {
            Report report = IdempotencyCheck.builder(server.url("/"))
                    .method("POST")
                    .build()
                    .run();

            assertThose(FAILED, report).isEmpty();
            assertThose(INCONCLUSIVE, report).contains("retry", "race");
        }
    }

    @Test
    void aRefusalThatHoldsTheFirstUsersResponseFailsHoweverShortItsId() throws IOException {
        assertThose(FAILED, run(Fault.TELLS_OTHER_USERS_THE_ID, "{\"id\":$N}", false))
                .containsExactly("other-user");
    }

    @Test
    void aRaceThatPassesByAnswersAloneSaysWhatItCouldNotSee() throws IOException {
        assertThat(finding("race", run(Fault.NONE, "{\"id\":$N}", false)).toString())
                .contains("passed", "second effect", "An effects URL would tell");
    }
}

package dev.semel.check;

import static dev.semel.check.Reports.assertThose;
import static dev.semel.check.Reports.finding;
import static dev.semel.check.Reports.words;
import static dev.semel.check.Server.reply;
import static dev.semel.check.Verdict.FAILED;
import static dev.semel.check.Verdict.INCONCLUSIVE;
import static dev.semel.check.Verdict.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.check.Server.Call;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The promises of GET, HEAD, OPTIONS, PUT and DELETE, against a document with one planted fault. */
class MethodsTest {
    enum Flaw {
        NONE,
        PUT_APPENDS,
        PUT_TOGGLES,
        PUT_SENDS_MAIL,
        PUT_BUMPS_VERSION,
        DELETE_POPS,
        DELETE_CRASHES_WHEN_GONE,
        GET_SENDS_MAIL,
        HEAD_SENDS_MAIL,
        GET_REMOVES,
        GET_COUNTS_VIEWS,
        NO_GET,
        NO_HEAD,
        HEAD_HAS_ANOTHER_TYPE,
        NO_ALLOW
    }

    private static final class Document implements Server.Handler {
        private final Flaw flaw;
        private String text = "abc";
        private int version;
        private int views;
        private int mails;

        Document(Flaw flaw) {
            this.flaw = flaw;
        }

        @Override
        public synchronized String answer(Call call) {
            if (call.path().equals("/mails")) {
                return reply(200, String.valueOf(mails));
            }
            mails += flaw.name().equals(call.method() + "_SENDS_MAIL") ? 1 : 0;
            if (flaw.name().equals("NO_" + call.method())) {
                return reply(405, "");
            }
            return switch (call.method()) {
                case "PUT" -> put(call.body());
                case "DELETE" -> delete();
                case "OPTIONS" ->
                    flaw == Flaw.NO_ALLOW ? reply(204, "") : reply(204, "", "Allow: GET,PUT", "Allow: DELETE");
                case "HEAD" ->
                    reply(
                                    text == null ? 404 : 200,
                                    "",
                                    flaw == Flaw.HEAD_HAS_ANOTHER_TYPE
                                            ? "Content-Type: text/html"
                                            : "Content-Type: application/json")
                            .replace("Content-Length: 0\r\n", "");
                default -> get();
            };
        }

        private String get() {
            views += flaw == Flaw.GET_COUNTS_VIEWS ? 1 : 0;
            String json = "{\"text\":\"%s\",\"version\":%s,\"views\":%s,\"updated\":\"%s\"}"
                    .formatted(text, version, views, Instant.now());
            String reply = text == null ? reply(404, "") : reply(200, json, "Content-Type: application/json");
            text = flaw == Flaw.GET_REMOVES ? null : text;
            return reply;
        }

        private String put(String body) {
            version += flaw == Flaw.PUT_BUMPS_VERSION ? 1 : 0;
            text = switch (flaw) {
                case PUT_APPENDS -> text + body;
                case PUT_TOGGLES -> text.equals(body) ? "abc" : body;
                default -> body;
            };
            return reply(204, "");
        }

        private String delete() {
            if (text == null) {
                return reply(flaw == Flaw.DELETE_CRASHES_WHEN_GONE ? 500 : 404, "");
            }
            text = flaw == Flaw.DELETE_POPS ? text.substring(1) : null;
            return reply(204, "");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET    | NONE                     | true  |              |
            HEAD   | NONE                     | true  |              | options
            PUT    | NONE                     | true  |              |
            DELETE | NONE                     | true  |              |
            PUT    | PUT_APPENDS              | true  | repeat       |
            PUT    | PUT_TOGGLES              | false | repeat       | safe-methods
            PUT    | PUT_SENDS_MAIL           | true  | repeat       |
            PUT    | PUT_BUMPS_VERSION        | true  |              | repeat
            PUT    | NO_GET                   | true  |              | repeat
            PUT    | GET_COUNTS_VIEWS         | true  |              | repeat
            DELETE | DELETE_POPS              | true  | repeat       |
            DELETE | DELETE_CRASHES_WHEN_GONE | true  |              | repeat
            GET    | GET_SENDS_MAIL           | true  | safe-methods |
            GET    | HEAD_SENDS_MAIL          | true  | safe-methods |
            GET    | GET_SENDS_MAIL           | false |              | safe-methods
            GET    | GET_REMOVES              | false | safe-methods | head
            GET    | NO_HEAD                  | true  |              | head
            GET    | HEAD_HAS_ANOTHER_TYPE    | true  |              | head
            GET    | NO_ALLOW                 | true  |              | options
            """)
    void eachFlawIsFoundByItsOwnCheck(String method, Flaw flaw, boolean counted, String failed, String doubted)
            throws IOException {
        try (Server server = new Server(new Document(flaw))) {
            IdempotencyCheck.Builder check =
                    IdempotencyCheck.builder(server.url("/document")).method(method);
            if (method.equals("PUT")) {
                check.body("new");
            }
            if (counted) {
                check.effects(server.url("/mails")).effectsLag(Duration.ZERO);
            }

            Report report = check.build().run();

            assertThose(FAILED, report).containsExactlyElementsOf(words(failed));
            assertThat(report.findings())
                    .as("%s", report)
                    .filteredOn(finding -> finding.verdict() == WARNING || finding.verdict() == INCONCLUSIVE)
                    .extracting(Finding::check)
                    .containsExactlyElementsOf(words(doubted));
            assertThat(server.calls).extracting(Call::key).containsOnly("");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PUT    | {"ok":true}            | INCONCLUSIVE
            DELETE | {"ok":true}            | INCONCLUSIVE
            PUT    | {"id":1,"name":"Ann"}  | PASSED
            """)
    void aStateThatNeverChangesCountsOnlyIfItHoldsWhatWasSent(String method, String state, Verdict verdict)
            throws IOException {
        try (Server server = new Server(call -> reply(200, state))) {
            Report report = IdempotencyCheck.builder(server.url("/"))
                    .method(method)
                    .body("{\"name\": \"Ann\"}")
                    .build()
                    .run();

            assertThose(verdict, report).contains("repeat");
        }
    }

    /** The states are those after no request, after one, and after two. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            202 | old                  | pending              | new                  | INCONCLUSIVE
            202 | new                  | new                  | new                  | INCONCLUSIVE
            204 | old                  | old                  | new                  | INCONCLUSIVE
            204 | 2999-01-01T00:00:00Z | 2999-02-01T00:00:00Z | 2999-03-01T00:00:00Z | FAILED
            204 | old                  | 2999-02-01T10:00:00Z | 2999-02-01T10:00:01Z | PASSED
            """)
    void aRepeatIsBlamedForADateThatMovesOnButNotForTheFirstRequestsLateWork(
            int status, String none, String one, String two, Verdict verdict) throws IOException {
        AtomicInteger puts = new AtomicInteger();
        try (Server server = new Server(call -> {
            boolean put = call.method().equals("PUT");
            String state = List.of(none, one, two).get(puts.addAndGet(put ? 1 : 0));
            return put ? reply(status, "") : reply(200, "{\"plan\":\"" + state + "\"}");
        })) {
            Report report = IdempotencyCheck.builder(server.url("/"))
                    .method("PUT")
                    .body("new")
                    .build()
                    .run();

            assertThose(verdict, report).contains("repeat");
        }
    }

    @Test
    void aSecondUserWhoIsNotTriedIsReportedAsSkipped() throws IOException {
        try (Server server = new Server(new Document(Flaw.NONE))) {
            Report report = IdempotencyCheck.builder(server.url("/document"))
                    .method("DELETE")
                    .otherUserHeader("Authorization", Payments.BOB)
                    .build()
                    .run();

            assertThose(Verdict.SKIPPED, report).containsExactly("other-user");
        }
    }
}

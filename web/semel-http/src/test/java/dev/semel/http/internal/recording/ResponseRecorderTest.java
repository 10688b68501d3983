package dev.semel.http.internal.recording;

import static dev.semel.http.internal.Samples.headers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.Samples;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import dev.semel.store.MemoryStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The default lists are covered by the conformance suite. */
class ResponseRecorderTest {
    private HttpRules rules = HttpRules.defaults();

    @Test
    void theStatusListsCanBeChosen() {
        rules = HttpRules.builder()
                .declinedStatuses(400)
                .doubtfulStatuses(500, 503)
                .declineWithRetryAfter(false)
                .build();
        assertThat(stateAfter(400, Headers.NONE, "")).isEqualTo(State.ABSENT);
        assertThat(stateAfter(429, Headers.NONE, "")).isEqualTo(State.COMPLETED);
        assertThat(stateAfter(500, Headers.NONE, "")).isEqualTo(State.IN_DOUBT);
        assertThat(stateAfter(502, Headers.NONE, "")).isEqualTo(State.COMPLETED);
        assertThat(stateAfter(503, headers("Retry-After", "1"), "")).isEqualTo(State.IN_DOUBT);
    }

    @Test
    void aTimeoutsStatusIsDoubtfulUnderAnyListUnlessItIsDeclined() {
        rules = HttpRules.builder().doubtfulStatuses(500).build();
        assertThat(stateAfter(408, Headers.NONE, "")).isEqualTo(State.IN_DOUBT);
        assertThat(stateAfter(524, Headers.NONE, "")).isEqualTo(State.IN_DOUBT);
        rules = rules.toBuilder().declinedStatuses(521).build();
        assertThat(stateAfter(521, Headers.NONE, "")).isEqualTo(State.ABSENT);
    }

    @ParameterizedTest
    @CsvSource({
        "/pay/, ABSENT",
        "pay/, ABSENT",
        "https://other.example/p%61y, ABSENT",
        "/api/pay/, ABSENT",
        "https://other.example/pay, ABSENT",
        "?, COMPLETED",
        "/pay, COMPLETED",
        "/api/pay, COMPLETED",
        "/v2/pay, COMPLETED",
        "/pay?done=1, COMPLETED",
        "/, COMPLETED",
        "mailto:a@b, COMPLETED",
        "/%zz, COMPLETED"
    })
    void onlyARedirectToAnotherSpellingOfItsTargetFreesAKey(String location, State state) {
        assertThat(stateAfter(307, headers("Location", location), "")).isEqualTo(state);
    }

    @Test
    void aRedirectWhoseBodyIsNotStoredCanStillBeFollowed() {
        ResponseRecorder recorder =
                new ResponseRecorder(HttpRules.builder().storeBody(false).build());
        Response redirect = new Response(308, headers("Location", "v2/pay?a=1", "X-Own", "1"), Samples.utf8("secret"));

        StoredResponse stored = recorder.stored(new Request("POST", "/pay", null, Headers.NONE), redirect, true);

        assertThat(new Headers(stored.headers()))
                .isEqualTo(headers("Location", "v2/pay?a=1", Redirects.LEADS_TO, "/v2/pay?a=1"));
        assertThat(stored.body().remaining()).isZero();
    }

    @Test
    void retryAfterDeclinesOnlyA503() {
        assertThat(stateAfter(504, headers("Retry-After", "1"), "")).isEqualTo(State.IN_DOUBT);
        assertThat(stateAfter(202, headers("Retry-After", "1"), "")).isEqualTo(State.COMPLETED);
    }

    @Test
    void everyProblemThatSemelWritesIsRecognisedFurtherOut() {
        for (Problem problem : Problem.values()) {
            assertThat(InnerRefusal.in(problem.response("a \"detail\""))).contains(new InnerRefusal(problem, 0));
        }
        assertThat(InnerRefusal.in(
                        new Replay(StoredResponse.notStored(201, "/a"), new Request("POST", "/", null, Headers.NONE))
                                .response(HttpRules.defaults(), bytes -> true)))
                .contains(new InnerRefusal(Problem.RESPONSE_NOT_STORED, 201));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{",
                "{\"code\":7}",
                "{\"error\":{\"code\":\"in-progress\"}}",
                "{\"code\":\"in-progress\"}",
                "{\"type\":\"https://shop.example/started\",\"code\":\"in-progress\"}",
                "{\"type\":\"urn:semel:problem:overloaded\",\"code\":\"overloaded\"}"
            })
    void aLookAlikeIsTheApplicationsOwnResponse(String body) {
        assertThat(stateAfter(409, headers("Content-Type", Problem.MEDIA_TYPE), body))
                .isEqualTo(State.COMPLETED);
    }

    private State stateAfter(int status, Headers headers, String body) {
        Request request = new Request("POST", "/pay", null, headers("X-Forwarded-Prefix", "/api"));
        Response response = new Response(status, headers, Samples.utf8(body));
        try (MemoryStore store = MemoryStore.create();
                Semel semel = Semel.builder(store).build()) {
            Operation<StoredResponse> operation =
                    StoredResponse.operation(semel, rules).build();
            operation.tryRun(
                    Call.of("k"), attempt -> new ResponseRecorder(rules).record(attempt, request, response, true));
            return operation.status(Call.of("k")).state();
        }
    }
}

package dev.semel.http.client;

import static dev.semel.http.client.ScriptedServer.HANG_UP;
import static dev.semel.http.client.ScriptedServer.REPLAYED;
import static dev.semel.http.client.ScriptedServer.answer;
import static dev.semel.http.client.ScriptedServer.halfAnswer;
import static dev.semel.http.client.ScriptedServer.problem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.semel.http.client.ScriptedServer.Step;
import dev.semel.testkit.Relay;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndingsTest extends ClientFixture {
    static Stream<Arguments> notNow() {
        return Stream.of(
                argumentSet("request-timeout", problem(408, "request-timeout")),
                argumentSet("425", answer(425)),
                argumentSet("429", answer(429)),
                argumentSet("503 with Retry-After", answer(503, "", "Retry-After: 1")),
                argumentSet("upstream-unreachable", problem(502, "upstream-unreachable")),
                argumentSet("store-unavailable", problem(503, "store-unavailable")),
                argumentSet("overloaded", problem(503, "overloaded")));
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                argumentSet("301", answer(301)),
                argumentSet("401", answer(401)),
                argumentSet("402", answer(402)),
                argumentSet("403", answer(403)),
                argumentSet("404", answer(404)),
                argumentSet("501", answer(501)),
                argumentSet("key-invalid", problem(400, "key-invalid")),
                argumentSet("request-too-large", problem(413, "request-too-large")),
                argumentSet("key-reused", problem(422, "key-reused")));
    }

    static Stream<Arguments> unsettled() {
        return Stream.of(
                argumentSet("no answer", HANG_UP),
                argumentSet("not HTTP", ScriptedServer.raw("hello\r\n\r\n")),
                argumentSet("a service's 408", answer(408)),
                argumentSet("499", answer(499)),
                argumentSet("500", answer(500)),
                argumentSet("520", answer(520)),
                argumentSet("524", answer(524)),
                argumentSet("502", answer(502)),
                argumentSet("503 alone", answer(503)),
                argumentSet("504", answer(504)),
                argumentSet("409 from another API", answer(409)),
                argumentSet("422 whose body broke off", halfAnswer(422, HANG_UP)),
                argumentSet("a code outside a problem", answer(502, "{\"code\":\"upstream-unreachable\"}")),
                argumentSet(
                        "another's problem with Semel's code",
                        answer(502, "{\"code\":\"upstream-unreachable\"}", "Content-Type: application/problem+json")),
                argumentSet("a broken problem", answer(502, "{\"code", "Content-Type: application/problem+json")),
                argumentSet("in-progress", problem(409, "in-progress")),
                argumentSet("outcome-unknown", problem(502, "outcome-unknown")),
                argumentSet("outcome-unknown by timeout", problem(504, "outcome-unknown")));
    }

    static Stream<Arguments> obscure() {
        return Stream.of(
                argumentSet("credential-changed", problem(422, "credential-changed")),
                argumentSet("a replayed 500", answer(500, "", REPLAYED)),
                argumentSet("a replayed 408", answer(408, "", REPLAYED)),
                argumentSet("a replayed 524", answer(524, "", REPLAYED)),
                argumentSet("302", answer(302)),
                argumentSet("not stored, was 500", problem(410, "response-not-stored", ",\"firstStatus\":500")),
                argumentSet("not stored, no status", problem(410, "response-not-stored")));
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 201, 202, 204, 303})
    void aGoodAnswerIsASuccess(int status) {
        server.plays(answer(status));

        assertThat(success(client().send(server.post())).status()).isEqualTo(status);
        assertThat(server.received).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource({"notNow", "unsettled"})
    void aPassingFaultIsRetried(Step fault) {
        server.plays(fault, fault, answer(201, "paid"));

        Result result = client().send(server.post());

        assertThat(success(result).text()).isEqualTo("paid");
        assertThat(result.tries()).isEqualTo(3);
    }

    @ParameterizedTest
    @MethodSource("notNow")
    void beingPutOffUntilTheDeadlineIsAFailure(Step notNow) {
        server.plays(notNow);

        assertThat(failure(client().send(server.post())).reply()).isPresent();
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void aRefusalOfTheFirstTryIsAFailureAtOnce(Step refusal) {
        server.plays(refusal);

        assertThat(failure(client().send(server.post())).tries()).isEqualTo(1);
    }

    @ParameterizedTest
    @MethodSource({"notNow", "refusals"})
    void afterALostTryTheSameAnswersAreUnknown(Step later) {
        server.plays(HANG_UP, later);

        assertThat(unknown(client().send(server.post())).key())
                .contains(server.received.get(0).key());
    }

    @ParameterizedTest
    @MethodSource({"notNow", "refusals"})
    void underTheCallersOwnKeyTheSameAnswersAreUnknown(Step answer) {
        server.plays(answer);
        HttpRequest keyed =
                server.request("PUT").header("Idempotency-Key", "k2").build();

        assertThat(unknown(client().send(server.post(), "k1")).key()).contains("k1");
        assertThat(unknown(client().send(keyed)).key()).contains("k2");
    }

    @Test
    void underTheCallersOwnKeyARejectionIsAFailureOnceItIsReplayed() {
        server.plays(answer(402), answer(402, "", REPLAYED));

        assertThat(failure(client().send(server.post(), "k1")).tries()).isEqualTo(2);
    }

    @Test
    void aNewRequestUnderTheCallersOwnKeyIsSentWithoutAskingFirst() {
        server.plays(answer(201));

        success(builder()
                .statusQuery(question -> StatusQuery.Answer.askAgain())
                .build()
                .send(server.post(), "k1"));
    }

    @Test
    void aRefusedConnectionIsUnknownUnderASavedKey() {
        try (Relay relay = Relay.to("127.0.0.1", server.port())) {
            relay.refuse();
            HttpRequest request = server.request("POST")
                    .uri(URI.create("http://127.0.0.1:" + relay.port()))
                    .build();

            assertThat(unknown(client().send(request, "saved")).cause()).containsInstanceOf(ConnectException.class);
        }
    }

    @ParameterizedTest
    @MethodSource("unsettled")
    void aTryThatMayHaveTakenEffectIsNotForgottenWhenLaterOnesArePutOff(Step first) {
        server.plays(first, answer(429));

        assertThat(unknown(client().send(server.post())).reply().map(Reply::status))
                .contains(429);
    }

    @ParameterizedTest
    @MethodSource("obscure")
    void anAnswerThatNoRetryCanImproveIsUnknownAtOnce(Step obscure) {
        server.plays(obscure);

        assertThat(unknown(client().send(server.post())).tries()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {402, 409, 422})
    void aReplayedRejectionIsAFailureEvenAfterALostTry(int status) {
        server.plays(HANG_UP, answer(status, "no", REPLAYED));

        assertThat(failure(client().send(server.post())).reply().map(Reply::text))
                .contains("no");
    }

    @Test
    void aFreshRejectionAfterALostTryIsConfirmedByOneMoreTry() {
        server.plays(HANG_UP, answer(402), answer(402, "", REPLAYED));
        assertThat(failure(client().send(server.post())).tries()).isEqualTo(3);

        server.plays(HANG_UP, answer(404), answer(201, "", REPLAYED));
        assertThat(success(client().send(server.post())).isReplayed()).isTrue();

        server.plays(HANG_UP, answer(404));
        assertThat(unknown(client().send(server.post())).tries()).isEqualTo(3);
    }

    @Test
    void responseNotStoredCountsAsTheFirstStatus() {
        server.plays(HANG_UP, problem(410, "response-not-stored", ",\"firstStatus\":201"));
        Reply reply = success(client().send(server.post()));

        assertThat(reply.status()).isEqualTo(201);
        assertThat(reply.headers().map()).containsOnlyKeys("location");
        assertThat(reply.isComplete()).isFalse();
        assertThatThrownBy(reply::text).hasMessageContaining("isComplete");

        server.plays(HANG_UP, problem(410, "response-not-stored", ",\"firstStatus\":402"));
        assertThat(failure(client().send(server.post())).reply().map(Reply::status))
                .contains(402);
    }

    @Test
    void aRefusedConnectionIsAFailureOnlyIfNoEarlierTryGotThrough() {
        try (Relay relay = Relay.to("127.0.0.1", server.port())) {
            HttpRequest request = server.request("POST")
                    .uri(URI.create("http://127.0.0.1:" + relay.port()))
                    .build();
            duringPause = relay::refuse;

            assertThat(unknown(client().send(request)).cause()).containsInstanceOf(ConnectException.class);
            assertThat(failure(client().send(request)).cause()).containsInstanceOf(ConnectException.class);
            assertThat(unknown(client().resume(request, "k1")).key()).contains("k1");
        }
    }

    @Test
    void anUnknownRequestCanBeResumedUnderItsKey() {
        server.plays(HANG_UP, answer(401), answer(401), answer(201, "", REPLAYED));

        Result.Unknown first = unknown(client().send(server.post()));
        Result.Unknown second = unknown(client().resume(first));

        assertThat(success(client().resume(second)).status()).isEqualTo(201);
        assertThat(server.received)
                .extracting(ScriptedServer.ReceivedRequest::key)
                .hasSize(4)
                .containsOnly(first.key().orElseThrow());
    }

    @Test
    void aDeleteThatFindsNothingAfterALostTryIsUnknown() {
        server.plays(HANG_UP, answer(404));

        assertThat(unknown(client().send(server.request("DELETE").build())).key())
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource({"unsettled", "obscure"})
    void aReadIsNeverUnknown(Step step) {
        server.plays(step);

        assertThat(client().send(server.request("GET").build())).isInstanceOf(Result.Failure.class);
    }

    @Test
    void aResultExplainsItselfWithoutTheUrlOrTheServersText() {
        server.plays(problem(422, "credential-changed"), problem(400, "line\\nbreak"));

        assertThat(client().send(server.post(), "k1"))
                .hasToString("Unknown after 1 try with key k1: the answer was 422 (credential-changed), and that does "
                        + "not tell whether the request was carried out. It may have taken effect.");
        assertThat(client().sendWithoutKey(server.post()))
                .hasToString("Failure after 1 try: the answer was 400, and that is final");
    }

    @Test
    void whateverTheFaultsSuccessMeansPaidAndFailureMeansNotPaid() {
        Step[] hidesAPayment = {HANG_UP, answer(500), answer(504), problem(409, "in-progress"), answer(503)};
        Step[] inFront = {HANG_UP, answer(429), answer(401), answer(404), problem(502, "upstream-unreachable")};
        Random random = new Random(4);
        int[] endings = new int[3];
        for (int round = 0; round < 200; round++) {
            AtomicBoolean paid = new AtomicBoolean();
            server.plays(socket -> {
                int fate = random.nextInt(10);
                if (fate < 5) {
                    inFront[fate].play(socket);
                } else {
                    paid.set(true);
                    (fate < 8 ? hidesAPayment[random.nextInt(hidesAPayment.length)] : answer(201)).play(socket);
                }
            });

            Result result = builder().maxTries(4).build().send(server.post());

            assertThat(result).isNotInstanceOf(paid.get() ? Result.Failure.class : Result.Success.class);
            endings[result instanceof Result.Success ? 0 : result instanceof Result.Failure ? 1 : 2]++;
        }
        assertThat(endings).doesNotContain(0);
    }
}

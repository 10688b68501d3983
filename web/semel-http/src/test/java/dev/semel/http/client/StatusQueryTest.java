package dev.semel.http.client;

import static dev.semel.http.client.ScriptedServer.HANG_UP;
import static dev.semel.http.client.ScriptedServer.REPLAYED;
import static dev.semel.http.client.ScriptedServer.answer;
import static dev.semel.http.client.ScriptedServer.problem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.client.ScriptedServer.ReceivedRequest;
import dev.semel.http.client.StatusQuery.Answer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatusQueryTest extends ClientFixture {
    private static final Answer PAID = Answer.finished(Reply.of(200, "found".getBytes(UTF_8)));

    private final List<StatusQuery.Question> questions = new ArrayList<>();

    @Test
    void whileSemelSaysRunningTheBodyIsNotSentAgain() {
        server.plays(
                HANG_UP,
                answer(200, "{\"state\": \"running\"}"),
                answer(200, "{\"state\": \"running\"}"),
                answer(200, "{\"state\": \"completed\", \"status\": 201}"),
                answer(201, "paid", REPLAYED));

        Result result = asking(StatusQuery.semel(HTTP)).send(server.post(), "k1");

        assertThat(success(result).text()).isEqualTo("paid");
        assertThat(result.tries()).isEqualTo(2);
        assertThat(server.received)
                .extracting(ReceivedRequest::method)
                .containsExactly("POST", "GET", "GET", "GET", "POST");
        assertThat(server.received.get(1).target()).isEqualTo("/_semel/keys/k1");
    }

    @Test
    void anyOtherAnswerFromSemelsRouteLeadsToAResend() {
        for (ScriptedServer.Step status : List.of(
                problem(404, "key-not-found"),
                answer(200, "{\"state\":\"in-doubt\"}"),
                answer(200, "<p>"),
                answer(503))) {
            server.plays(HANG_UP, status, answer(201));

            assertThat(success(asking(StatusQuery.semel(HTTP)).send(server.post()))
                            .status())
                    .isEqualTo(201);
            assertThat(server.received).extracting(ReceivedRequest::method).containsExactly("POST", "GET", "POST");
        }
    }

    @Test
    void semelsRouteGetsTheEncodedKeyAndTheCredentialsButNoBody() {
        server.plays(HANG_UP, answer(404), answer(201));
        HttpRequest request = server.request("POST")
                .headers("Authorization", "Bearer t", "X-Tenant", "7", "Content-Type", "text/plain", "If-Match", "*")
                .build();

        asking(StatusQuery.semel(HTTP, "/shop/_semel/keys")).send(request, "../a b+?#%");

        ReceivedRequest query = server.received.get(1);
        assertThat(query.target()).isEqualTo("/shop/_semel/keys/%2E%2E%2Fa%20b%2B%3F%23%25");
        assertThat(query.headers())
                .containsEntry("Authorization", "Bearer t")
                .containsEntry("X-Tenant", "7")
                .doesNotContainKeys("Content-Type", "If-Match");
        assertThat(query.body()).isEmpty();
    }

    @Test
    void whatTheUsersQueryFindsEndsTheCallWithoutAResend() {
        server.plays(HANG_UP);

        Result result = answering(Answer.askAgain(), PAID).send(server.post(), "k1");

        assertThat(success(result).text()).isEqualTo("found");
        assertThat(server.received).hasSize(1);
        assertThat(questions).hasSize(2).allSatisfy(question -> {
            assertThat(question.key()).contains("k1");
            assertThat(question.request().uri()).isEqualTo(server.uri());
            assertThat(question.timeout()).isPositive();
        });
    }

    @Test
    void aRejectionThatTheQueryFindsIsAFailure() {
        server.plays(HANG_UP);

        Result result = answering(Answer.finished(Reply.of(402, new byte[0]))).send(server.post());

        assertThat(failure(result).reply().map(Reply::status)).contains(402);
    }

    @Test
    void aQueryThatFailsNeverPermitsAResend() {
        server.plays(HANG_UP, answer(201));
        IOException down = new IOException("down");

        Result result = asking(question -> {
                    throw down;
                })
                .send(server.post());

        assertThat(unknown(result).cause()).contains(down);
        assertThat(server.received).hasSize(1);
    }

    @Test
    void theQueryIsAskedBeforeEveryResendButOnlyOnceATryMayHaveTakenEffect() {
        server.plays(answer(429), answer(429), HANG_UP, answer(429), answer(201));

        assertThat(success(answering(Answer.sendAgain()).send(server.post())).status())
                .isEqualTo(201);
        assertThat(questions).hasSize(2);
    }

    @Test
    void resumingAsksFirst() {
        Result result = answering(PAID).resume(server.post(), "k1");

        assertThat(success(result).isReplayed()).isTrue();
        assertThat(server.received).isEmpty();
    }

    @Test
    void aPostWithoutAKeyCanBeLookedUpButIsNeverSentAgain() {
        server.plays(HANG_UP);

        Result.Unknown unknown = unknown(answering(Answer.sendAgain()).sendWithoutKey(server.post()));

        assertThat(success(answering(PAID).resume(unknown)).text()).isEqualTo("found");
        assertThat(server.received).hasSize(1);
    }

    private RetryingClient asking(StatusQuery query) {
        return builder().statusQuery(query).build();
    }

    private RetryingClient answering(Answer... answers) {
        return asking(question -> {
            questions.add(question);
            return answers[Math.min(questions.size(), answers.length) - 1];
        });
    }
}

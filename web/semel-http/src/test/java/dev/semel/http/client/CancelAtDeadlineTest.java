package dev.semel.http.client;

import static dev.semel.http.client.ScriptedServer.HANG_UP;
import static dev.semel.http.client.ScriptedServer.REPLAYED;
import static dev.semel.http.client.ScriptedServer.answer;
import static dev.semel.http.client.ScriptedServer.problem;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.client.ScriptedServer.ReceivedRequest;
import dev.semel.http.client.ScriptedServer.Step;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CancelAtDeadlineTest extends ClientFixture {
    private static final Duration EXTRA = Duration.ofMinutes(3);
    private static final Step CANCELLED = answer(200, "{\"state\":\"cancelled\"}");
    private static final Step RUNNING = answer(200, "{\"state\":\"running\"}");
    private static final Step COMPLETED = answer(200, "{\"state\":\"completed\",\"status\":201}");

    /** Leaves a try unknown, and no time for another. */
    private static final Step LAST_TRY = answer(504, "", "Retry-After: 3600");

    private final RetryingClient client = builder().cancelAtDeadline(EXTRA).build();

    @Test
    void theCancellationHasTheRequestsCredentialsButNotItsKeyHeaderOrBody() {
        server.plays(LAST_TRY, CANCELLED);
        HttpRequest request = server.request("PATCH")
                .uri(server.uri().resolve("/shop/caf%C3%A9+1?token=secret"))
                .header("Authorization", "t")
                .header("Content-Profile", "north")
                .header("Content-Encoding", "gzip")
                .build();

        failure(builder().cancelAtDeadline(EXTRA, "/shop/_semel/keys").build().send(request, "a/b"));

        ReceivedRequest cancel = server.received.get(1);
        assertThat(cancel.method() + " " + cancel.target() + cancel.body())
                .isEqualTo(
                        "POST /shop/_semel/keys/a%2Fb/cancel?key=a%2Fb&path=%2Fcaf%25C3%25A9%2B1&method=PATCH&header=Idempotency-Key");
        assertThat(cancel.headers())
                .containsKeys("Authorization", "Content-Profile")
                .doesNotContainKeys("Idempotency-Key", "Content-Encoding");
    }

    @Test
    void aCancellationThatIsLostOrComesTooEarlyIsRepeated() {
        server.plays(LAST_TRY, HANG_UP, problem(503, "store-unavailable"), answer(502), RUNNING, CANCELLED);

        assertThat(failure(client.send(server.post())).toString()).contains("after 1 try", "the key was cancelled");
    }

    @Test
    void aRequestThatCameFirstGivesItsOwnAnswer() {
        server.plays(LAST_TRY, RUNNING, COMPLETED, HANG_UP, answer(201, "receipt", REPLAYED));
        assertThat(success(client.send(server.post())).text()).isEqualTo("receipt");

        server.plays(LAST_TRY, COMPLETED, answer(402, "declined", REPLAYED));
        assertThat(failure(client.send(server.post())).reply().orElseThrow().text())
                .isEqualTo("declined");
    }

    @Test
    void theStatusAloneCountsOnlyForAKeyThatTheCallMade() {
        server.plays(LAST_TRY, COMPLETED, LAST_TRY);
        assertThat(success(client.send(server.post())).isComplete()).isFalse();

        server.plays(LAST_TRY, COMPLETED, LAST_TRY);
        unknown(client.send(server.post(), "perhaps used for another request"));

        server.plays(HANG_UP, COMPLETED);
        success(builder().maxTries(1).cancelAtDeadline(EXTRA).build().send(server.post()));
        assertThat(server.received).hasSize(2);
    }

    @Test
    void aDoubtIsNotAFailureAndIsNotSentAgain() {
        server.plays(LAST_TRY, answer(200, "{\"state\":\"in-doubt\"}"));

        assertThat(unknown(client.send(server.post())).toString()).contains("still in doubt");
        assertThat(server.received).filteredOn(request -> request.key() != null).hasSize(1);
        assertThat(paused()).isBetween(EXTRA.dividedBy(2), EXTRA);
    }

    @Test
    void aServerThatDoesNotCancelLeavesItUnknownAtOnce() {
        for (Step refusal : List.of(
                answer(404),
                answer(401),
                answer(200, "ok"),
                answer(404, "{\"state\":\"cancelled\"}"),
                problem(400, "request-invalid"),
                problem(422, "credential-changed"))) {
            server.plays(LAST_TRY, refusal);
            assertThat(unknown(client.send(server.post())).toString()).contains("could not be cancelled");
            assertThat(server.received).hasSize(2);
        }
    }

    @Test
    void nothingIsCancelledWhereThatCannotHelp() {
        server.plays(answer(402));
        failure(client.send(server.post()));
        server.plays(HANG_UP, answer(500, "", REPLAYED));
        unknown(client.send(server.post()));
        assertThat(server.received).hasSize(2);

        server.plays(LAST_TRY);
        unknown(client.sendWithoutKey(server.post()));
        unknown(builder().cancelAtDeadline(EXTRA, "/pay/_semel/keys/").build().send(server.post()));
        assertThat(server.received).hasSize(2);
    }

    @Test
    void aCancelledKeyIsAFailureAlsoAfterALostTry() {
        server.plays(HANG_UP, problem(410, "key-cancelled"));
        failure(client().send(server.post()));
        failure(client().resume(server.post(), "k"));
    }
}

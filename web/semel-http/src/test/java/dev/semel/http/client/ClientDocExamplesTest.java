package dev.semel.http.client;

import static dev.semel.http.client.ScriptedServer.HANG_UP;
import static dev.semel.http.client.ScriptedServer.answer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.client.StatusQuery.Answer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples of docs/client.md. */
class ClientDocExamplesTest extends ClientFixture {
    private final List<String> events = new ArrayList<>();

    @Test
    void aPaymentEndsInOneOfThreeWays() {
        server.plays(HANG_UP, answer(201, "receipt"), answer(402), answer(302));

        for (int payment = 0; payment < 3; payment++) {
            pay(server.uri());
        }

        assertThat(events)
                .containsExactly(
                        "paid receipt",
                        "failed",
                        "pending " + server.received.get(3).key());
    }

    private void pay(URI payments) {
        HttpClient http =
                HttpClient.newBuilder().connectTimeout(Duration.ofSeconds(3)).build();
        RetryingClient client = RetryingClient.builder(http).build();

        HttpRequest request = HttpRequest.newBuilder(payments)
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofString("{\"amount\": 500}"))
                .build();

        Result result = client.send(request);
        if (result instanceof Result.Success success) {
            markPaid(success.reply());
        } else if (result instanceof Result.Failure failure) {
            markFailed(failure);
        } else {
            markPending(result.key().orElseThrow());
        }
    }

    @Test
    void aSavedKeyIsResumed() {
        server.plays(answer(201));
        RetryingClient client = client();
        HttpRequest request = server.post();
        String savedKey = "order-7";

        Result result = client.resume(request, savedKey);

        assertThat(success(result).status()).isEqualTo(201);
        assertThat(server.received.get(0).key()).isEqualTo(savedKey);
    }

    @Test
    void semelsRouteIsAsked() {
        server.plays(HANG_UP, answer(404), answer(201));
        HttpClient http = HTTP;

        RetryingClient client = RetryingClient.builder(http)
                .statusQuery(StatusQuery.semel(http))
                .build();

        assertThat(success(client.send(server.post(), "k1")).status()).isEqualTo(201);
        assertThat(server.received.get(1).target()).isEqualTo("/_semel/keys/k1");
    }

    @Test
    void aKeyIsCancelledAtTheDeadline() {
        server.plays(answer(504, "", "Retry-After: 3600"), answer(200, "{\"state\":\"cancelled\"}"));
        HttpClient http = HTTP;

        RetryingClient client = RetryingClient.builder(http)
                .deadline(Duration.ofSeconds(20))
                .cancelAtDeadline(Duration.ofSeconds(10))
                .build();

        failure(client.send(server.post()));
    }

    @Test
    void anotherApiIsAskedInItsOwnWay() {
        server.plays(HANG_UP, answer(404), answer(200, "transfer"));
        HttpClient http = HTTP;
        URI transfers = server.uri().resolve("/transfers/");

        StatusQuery lookUp = question -> {
            URI transfer = transfers.resolve(question.key().orElseThrow());
            HttpResponse<byte[]> found = http.send(
                    HttpRequest.newBuilder(transfer).timeout(question.timeout()).build(), BodyHandlers.ofByteArray());
            return found.statusCode() == 200 ? Answer.finished(Reply.of(200, found.body())) : Answer.askAgain();
        };

        Result result = builder().statusQuery(lookUp).build().send(server.post(), "k1");
        assertThat(success(result).text()).isEqualTo("transfer");
        assertThat(result.tries()).isEqualTo(1);
    }

    private void markPaid(Reply receipt) {
        events.add("paid " + receipt.text());
    }

    private void markFailed(Result.Failure failure) {
        assertThat(failure.reply()).isPresent();
        events.add("failed");
    }

    private void markPending(String key) {
        events.add("pending " + key);
    }
}

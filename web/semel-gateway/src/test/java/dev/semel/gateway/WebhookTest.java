package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.State;
import dev.semel.testing.http.Handler;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WebhookTest extends GatewayFixture {
    private final Handler verifying =
            request -> request.headers("Signature").isEmpty() ? Reply.of(400, "unsigned") : Reply.of(200, "[accepted]");

    private void startWebhooks(Handler handler) throws IOException {
        start(
                serve(handler),
                builder -> builder.route("/hooks/**", route -> route.webhook().keyPointer("/event/id")));
    }

    /** Everything but the ID differs from one delivery to the next. */
    private Sender delivery(String sender, String id, int attempt) {
        return forged(sender, id, attempt).with("Signature", "t=" + attempt).with("Authorization", "Bearer " + attempt);
    }

    private Sender forged(String sender, String id, int attempt) {
        return request("POST", "/hooks/" + sender)
                .json("{\"attempt\":%d,\"event\":{\"id\":\"%s\"}}".formatted(attempt, id));
    }

    @Test
    void eventsDeliveredFiveTimesAtOnceBySendersWithTheSameIdsEachArriveOnce() throws Exception {
        startWebhooks(verifying);
        List<CompletableFuture<Reply>> replies = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            replies.add(delivery(i % 2 == 0 ? "a" : "b", "evt_" + i / 10, i).sendAsync());
        }

        assertThat(replies).map(reply -> reply.join().summary()).isSubsetOf("200", "200 replayed", "409 in-progress");
        assertThat(delivery("b", "evt_3", 0).send()).hasToString("200 replayed [accepted]");
        assertThat(arrivals)
                .map(arrival -> arrival.target() + arrival.text().replaceAll(".*evt", ""))
                .hasSize(20)
                .doesNotHaveDuplicates();
    }

    @Test
    void aCallerHeaderTellsApartSendersOnOnePath() throws Exception {
        start(
                serve(verifying),
                builder -> builder.rules(rules -> rules.callerHeader("X-Shop"))
                        .route("/hooks/a", route -> route.webhook().keyPointer("/event/id")));

        assertThat(List.of("one", "two", "one"))
                .map(shop -> delivery("a", "1", 0).with("X-Shop", shop).send().summary())
                .containsExactly("200", "200", "200 replayed");
    }

    @Test
    void aFailureInNeitherListIsHeldInDoubtWhateverTheRestOfTheGatewayDoes() throws Exception {
        start(
                serve(request -> Reply.of(502, "")),
                builder -> builder.onDoubt(OnDoubt.RERUN)
                        .route(
                                "/hooks/a",
                                route -> route.webhook()
                                        .keyPointer("/event/id")
                                        .rules(rules ->
                                                rules.declinedStatuses(400).doubtfulStatuses(500))));
        delivery("a", "1", 0).send();

        assertThat(delivery("a", "1", 1).send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(arrivals).hasSize(1);
    }

    @Test
    void onlyA2xxIsStored() throws Exception {
        startWebhooks(
                request -> Reply.of(Integer.parseInt(request.headers("Status").get(0)), ""));
        for (String status : List.of("302", "400", "404", "409", "422", "204")) {
            assertThat(delivery("a", "1", 0).with("Status", status).send().summary())
                    .isEqualTo(status);
        }
        assertThat(delivery("a", "1", 1).send().summary()).isEqualTo("204 replayed");

        for (String status : List.of("408", "500", "501", "502", "504", "599")) {
            delivery("a", status, 0).with("Status", status).send();
        }
        assertThat(records(State.IN_DOUBT)).hasSize(6);
    }

    @Test
    void aHandlerThatActsAndThenAnswers500IsNotRunAgainByRedeliveries() throws Exception {
        startWebhooks(request -> Reply.of(500, ""));

        assertThat(List.of(0, 1, 2))
                .map(attempt -> delivery("a", "1", attempt).send().summary())
                .containsExactly("500", "502 outcome-unknown", "502 outcome-unknown");
        assertThat(arrivals).hasSize(1);
    }

    @Test
    void aRouteMayDeclareThat500MeansNothingWasDone() throws Exception {
        start(
                serve(request -> Reply.of(arrivals.size() == 1 ? 500 : 200, "")),
                builder -> builder.route(
                        "/hooks/a",
                        route -> route.webhook().keyPointer("/event/id").rules(it -> it.declinedStatuses(400, 500))));
        delivery("a", "1", 0).send();

        assertThat(delivery("a", "1", 1).send().summary()).isEqualTo("200");
    }

    @Test
    void someoneWhoKnowsAHandledIdGetsNothingButAnAcknowledgement() throws Exception {
        startWebhooks(request -> Reply.of(201, "{\"ok\":true,\"pin\":4711}")
                .with("Content-Type", "application/json")
                .with("Location", "/customers/7")
                .with("X-Customer", "ann"));
        assertThat(delivery("a", "1", 0).send().text()).contains("4711");

        Reply probe = forged("a", "1", 9).send();

        assertThat(probe).hasToString("201 replayed ");
        assertThat(probe.headers())
                .map(header -> header.getKey().toLowerCase(Locale.ROOT))
                .doesNotContain("location", "x-customer", "content-type");
    }

    @Test
    void batchesThatBeginWithTheSameEventAreRefusedRatherThanTakenForOne() throws Exception {
        start(
                serve(counting),
                builder -> builder.route("/hooks/a", route -> route.webhook().keyPointer("/0/eid")));
        Sender hook = request("POST", "/hooks/a");

        for (String second : List.of("b", "c")) {
            Reply reply =
                    hook.json("[{\"eid\":\"a\"},{\"eid\":\"" + second + "\"}]").send();
            assertThat(reply.summary()).isEqualTo("400 key-invalid");
            assertThat(reply.text()).contains("/0/eid", "array of several");
        }
        assertThat(hook.json("[{\"eid\":\"a\"}]").send().summary()).isEqualTo("201");
    }

    @Test
    void aForgedDeliveryNeitherBlocksNorReplacesTheRealEvent() throws Exception {
        startWebhooks(request -> {
            release.await();
            return request.target().endsWith("health") ? Reply.of(200, "up") : verifying.handle(request);
        });
        CompletableFuture<Reply> forgery = forged("a", "1", 9).sendAsync();
        until(() -> arrivals.size() == 1);
        assertThat(delivery("a", "1", 0).send().summary()).isEqualTo("409 in-progress");
        release.countDown();
        assertThat(forgery.join()).hasToString("400 unsigned");
        assertThat(forged("health", "1", 9).send()).hasToString("200 up");

        assertThat(delivery("a", "1", 1).send()).hasToString("200 [accepted]");
    }

    @Test
    void anotherSpellingOfThePathDoesNotDeliverAnEventAgain() throws Exception {
        startWebhooks(verifying);
        delivery("a", "1", 0).send();

        assertThat(delivery("/%41/", "1", 1).send().summary()).isEqualTo("422 key-reused");
        assertThat(delivery("%61/", "1", 1).send().summary()).isEqualTo("200 replayed");
        assertThat(arrivals).hasSize(1);
    }

    @Test
    void aDeliveryWithoutAnIdIsRefusedAndAGetPassesThrough() throws Exception {
        startWebhooks(verifying);

        assertThat(request("POST", "/hooks/a").json("{\"id\":1}").send().text()).contains("key-missing", "/event/id");
        assertThat(delivery("a", " ", 0).send().summary()).isEqualTo("400 key-invalid");
        assertThat(request("PUT", "/hooks/a").json("{}").send().summary()).isEqualTo("400 key-missing");
        request("GET", "/hooks/a").send();
        assertThat(arrivals).map(ReceivedRequest::method).containsExactly("GET");
    }

    @Test
    void withoutItsBodyAResponseIsStillASuccessToTheSender() throws Exception {
        start(
                serve(verifying),
                builder -> builder.route(
                        "/hooks/a",
                        route -> route.webhook().keyPointer("/event/id").rules(rules -> rules.storeBody(false))));
        delivery("a", "1", 0).send();

        Reply again = delivery("a", "1", 1).send();

        assertThat(again.summary()).isEqualTo("200 replayed");
        assertThat(again.body()).isEmpty();
    }
}

package dev.semel.gateway.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.gateway.Admin;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ConsoleApiTest extends AdminFixture {

    private JsonObject search(String key, String caller, String path) {
        return json(post("/api/search", JsonObject.of("key", key, "caller", caller, "path", path)));
    }

    private static JsonObject happened(String id) {
        return JsonObject.of("id", id, "outcome", "happened", "status", 201, "body", "paid");
    }

    @Test
    void aResolutionSettlesOnlyTheAttemptThatItNames() throws IOException {
        start();
        String first = putInDoubt(payment("k"));
        letDoubtsSettle();
        json(notHappened(first));
        String second = putInDoubt(payment("k"));

        assertThat(notHappened(first).send().text()).contains("a later attempt");
        assertThat(post("/api/resolve", happened(first)).send().status()).isEqualTo(409);
        store.failNext(Request.COMPLETE, Fault.LOSE_REQUEST);
        assertThat(post("/api/resolve", happened(second)).send().text()).contains("may or may not be stored");
        json(post("/api/resolve", happened(second).put("note", "Ada, per the bank")));
        assertThat(notHappened(second).send().status()).isEqualTo(409);

        assertThat(payment("k").send().text()).isEqualTo("paid");
        assertThat(runs).hasValue(2);
        assertThat(sources).containsExactly("console at 127.0.0.1", "console at 127.0.0.1: Ada, per the bank");
    }

    @Test
    void aResolutionStoresNoBodyOnARouteThatStoresNone() throws IOException {
        HttpRules secretive = HttpRules.builder().storeBody(false).build();
        start(Admin.builder("127.0.0.1", 0), settings -> settings.route("/tokens/*", route -> route.rules(secretive)));
        String path = "/tokens/" + "x".repeat(300);
        String id = putInDoubt(request(path, "k"));

        json(post("/api/resolve", happened(id).put("headers", List.of("Location: /tokens/7"))));

        assertThat(request(path, "k").send().text())
                .contains("response-not-stored", "/tokens/7")
                .doesNotContain("paid");
    }

    @Test
    void aDoubtMayStillHappenUntilTheSlowestRoutesTimeoutHasPassed() throws IOException {
        start(
                Admin.builder("127.0.0.1", 0),
                settings -> settings.route("/pay", route -> route.upstreamTimeout(Duration.ofMinutes(10))));
        putInDoubt(payment("k"));
        now.addAndGet(Duration.ofMinutes(10).toMillis());
        assertThat(column(json(get("/api/doubts")), "mayStillHappen")).containsExactly(true);
        now.addAndGet(Duration.ofMinutes(5).toMillis());
        assertThat(column(json(get("/api/doubts")), "mayStillHappen")).containsExactly(false);
    }

    @Test
    void aBadResolutionIsRefusedWithItsReasonAndChangesNothing() throws IOException {
        start();
        String id = putInDoubt(payment("k"));
        Map<String, String> reasons = Map.ofEntries(
                Map.entry("", "not JSON"),
                Map.entry("[".repeat(100_000), "not JSON"),
                Map.entry("[]", "a JSON object"),
                Map.entry(happened("k").encode(), "not a record id"),
                Map.entry(happened(id).put("outcome", "maybe").encode(), "outcome"),
                Map.entry(happened(id).put("outcome", "not-happened").encode(), "only with"),
                Map.entry(happened(id).putNull("status").encode(), "whole number"),
                Map.entry(happened(id).put("status", 4_294_967_497L).encode(), "whole number"),
                Map.entry(happened(id).put("status", 100).encode(), "200 to 999"),
                Map.entry(happened(id).put("status", 204).encode(), "has no body"),
                Map.entry(happened(id).put("body", JsonObject.of()).encode(), "must be a string"),
                Map.entry(happened(id).put("headers", List.of("A: b\r\nC: d")).encode(), "line break"),
                Map.entry(happened(id).put("note", "é".repeat(61)).encode(), "120 bytes"));
        Sender resolve = signedIn(Sender.of("POST", admin.url().resolve("/api/resolve")));
        reasons.forEach((body, reason) -> {
            Reply reply = resolve.json(body).send();
            assertThat(reply.text()).contains(reason);
            assertThat(reply.status()).isEqualTo(400);
        });
        byte[] large = happened(id).put("body", "x".repeat(300_000)).encode().getBytes(UTF_8);
        assertThat(resolve.with("Content-Type", "application/json")
                        .chunked(large)
                        .send()
                        .status())
                .isEqualTo(413);
        assertThat(get("/api/doubts?limit=501").send().status()).isEqualTo(400);
        assertThat(column(json(get("/api/doubts")), "id")).containsExactly(id);
    }

    @Test
    void anotherNamespacesDoubtIsNeitherShownNorResolved() throws IOException {
        start();
        Semel neighbour = closing(Semel.builder(store).namespace("neighbour").build());
        StoredResponse.operation(neighbour).build().tryRun(Call.of("k"), attempt -> {
            throw new IOException("reset");
        });
        String id = neighbour.records().survey().inDoubt().get(0).id();

        assertThat(column(json(get("/api/doubts")), "id")).isEmpty();
        assertThat(column(search(id, "", ""), "id")).isEmpty();
        assertThat(notHappened(id).send().status()).isEqualTo(409);
        assertThat(neighbour.records().survey().inDoubt()).hasSize(1);
    }

    @Test
    void aKeyAloneFindsEveryCallersDoubtButACompletedRecordNeedsItsCallerOrPath() throws IOException {
        start(
                Admin.builder("127.0.0.1", 0),
                settings -> settings.rules(HttpRules.builder()
                                .callerHeader("Authorization")
                                .build())
                        .route("/hooks/*", route -> route.webhook().rules(HttpRules.Builder::noCallerHeader))
                        .route("/hook", route -> route.webhook().rules(HttpRules.Builder::noCallerHeader)));
        payment("k").with("Authorization", "Bearer ada").send();
        String doubt = putInDoubt(payment("k").with("Authorization", "Bearer bob"));
        request("/hooks/bank", "event-1").send();
        request("/hook", "event-2").send();

        assertThat(column(search("k", "", ""), "id")).containsExactly(doubt);
        assertThat(column(search(" " + doubt + "\n", "", ""), "key")).containsExactly("k");
        assertThat(column(search(" \"k\" ", "bearer ada", ""), "status")).containsExactly(201);
        assertThat(column(search("k", "Bearer eve", "%zz/張"), "id")).isEmpty();
        assertThat(column(search("event-1", "", ""), "state")).isEmpty();
        assertThat(column(search("event-1", "", "/hooks/bank"), "state")).containsExactly("completed");
        assertThat(column(search("event-2", "", ""), "state")).containsExactly("completed");
        assertThat(post("/api/search", JsonObject.of("key", "k".repeat(256)))
                        .send()
                        .status())
                .isEqualTo(400);
    }

    @Test
    void aBodyIsNotShownUnlessThatWasAllowedAtStartUp() throws IOException {
        start();
        payment("k").with("Authorization", "Bearer ada").send();
        JsonObject found = search("k", "", "");
        assertThat(column(found, "bodyBytes")).containsExactly(8);
        assertThat(found.encode()).doesNotContain("secret");
        JsonObject id = JsonObject.of("id", column(found, "id").get(0));
        assertThat(post("/api/body", id).send().status()).isEqualTo(403);

        admin = closing(Admin.builder("127.0.0.1", 0).showBodies(true).start(semel, gateway));
        assertThat(search("k", "", "").encode()).doesNotContain("secret");
        assertThat(json(post("/api/body", id)).getString("body")).isEqualTo("secret 1");
    }

    @Test
    void aFloodOfDoubtsCostsEachViewTenPagesAndIsCalledIncomplete() throws IOException {
        start();
        Operation<StoredResponse> http =
                StoredResponse.operation(semel).lease(Duration.ofHours(1)).build();
        CompletableFuture<StoredResponse> late = new CompletableFuture<>();
        closing(() -> late.complete(StoredResponse.notStored(200, null)));
        for (int i = 0; i < 12_000; i++) {
            now.incrementAndGet();
            http.runAsync(Call.of("key-" + i), attempt -> late, Operation.inline());
        }
        now.addAndGet(Duration.ofHours(1).toMillis());

        int atStartUp = store.count(Request.OTHER);
        JsonObject doubts = json(get("/api/doubts?limit=2"));
        assertThat(column(doubts, "key")).containsExactly("key-0", "key-1");
        assertThat(doubts.getBoolean("complete")).isFalse();
        assertThat(store.count(Request.OTHER) - atStartUp).isEqualTo(10);

        assertThat(column(search("key-11999", "", ""), "state")).containsExactly("in-doubt");
        assertThat(store.count(Request.OTHER) - atStartUp).isLessThanOrEqualTo(20);
        assertThat(store.count(Request.READ)).isEqualTo(1);

        until(() -> {
            int pages = store.count(Request.OTHER);
            json(get("/api/doubts"));
            return store.count(Request.OTHER) == pages;
        });
        letDoubtsSettle();
        json(notHappened((String) column(doubts, "id").get(0)));
        assertThat(column(json(get("/api/doubts?limit=1")), "key")).containsExactly("key-1");

        until(() -> get("/metrics").send().text().contains("semel_in_doubt 10000.0"));
        until(() -> get("/metrics").send().text().contains("semel_in_doubt_capped 1.0"));
    }
}

package dev.semel.spring.internal.durable;

import static dev.semel.spring.Browser.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.WorkContinuesException;
import dev.semel.http.StoredResponse;
import dev.semel.http.client.Result;
import dev.semel.http.client.RetryingClient;
import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.Browser;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.IdempotentCalls;
import dev.semel.spring.Runs;
import dev.semel.spring.WebApp;
import dev.semel.spring.internal.durable.DurableShop.Cart;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** Durable methods behind the filter, with its default settings. */
class DurableWebTest {
    @AutoClose
    private static final WebApp APP = WebApp.start(
            Stream.concat(DurableShop.QUICK.stream(), Stream.of("checkout.wait=0s", "semel.durable.max-input-size=1KB"))
                    .toList(),
            DurableShop.class,
            DurableShop.Steps.class,
            Orders.class,
            Accepting.class);

    private final DurableShop shop = APP.context().getBean(DurableShop.class);
    private final Browser client = APP.client(Map.of("X-API-Key", "ann"));
    private final String key = Runs.newKey();
    private final String id = Runs.newKey();
    private final String cart = "{\"id\":\"" + id + "\",\"item\":\"tea\"}";

    /** Gets another ID each time that it is read from a request. */
    public record NumberedCart(String id, String item) {
        public NumberedCart {
            id = id + Runs.count(id);
        }
    }

    @RestController
    static class Orders {
        static final Set<String> LOSING = ConcurrentHashMap.newKeySet();

        @Autowired
        DurableShop shop;

        @Autowired
        IdempotentCalls calls;

        @Autowired
        Step.Outside<String> charge;

        @PostMapping("/orders")
        public String order(@RequestBody Cart cart) {
            return shop.checkOut(cart);
        }

        /** Runs before each handler. It leaves the filter's record as a node does that dies before it can answer. */
        @ModelAttribute
        void loseTheAnswer(Optional<ProtectedRequest> protection) {
            protection.filter(it -> LOSING.remove(it.key())).ifPresent(it -> it.markInDoubt("the node died"));
        }

        @PostMapping("/made-up")
        public String underAMadeUpKey(@RequestBody NumberedCart cart) {
            return shop.checkOut(new Cart(cart.id(), cart.item()));
        }

        @PostMapping("/mailing")
        public String mailAndOrder(@RequestBody Cart cart) {
            Runs.count(cart.id() + "mail");
            return shop.checkOut(cart);
        }

        @PostMapping("/direct")
        @Idempotent(
                name = "direct",
                key = "#key",
                durable = true,
                steps = "charge",
                harmless = DurableShop.Unreachable.class,
                waitFor = "0s")
        public ResponseEntity<String> direct(@RequestHeader("Idempotency-Key") String key, @RequestBody Cart cart) {
            return ResponseEntity.status(201).body(CurrentCall.run(charge, attempt -> {
                DurableShop.BEFORE.getOrDefault(cart.id() + "charge", () -> {}).run();
                return cart.item() + " charged";
            }));
        }

        @GetMapping("/orders/{id}")
        public String status(@PathVariable String id) {
            return calls.of("checkout", id).status().state().name();
        }

        @GetMapping("/orders/{id}/cancel")
        public String cancel(@PathVariable String id) {
            return calls.of("checkout", id).cancel().state().name();
        }

        @ExceptionHandler(DurableShop.Unreachable.class)
        ResponseEntity<String> failed() {
            return ResponseEntity.internalServerError().body("Your order failed");
        }
    }

    @RestController
    static class Accepting {
        @Autowired
        DurableShop shop;

        @PostMapping("/accepting")
        public String order(@RequestBody Cart cart) {
            return shop.checkOut(cart);
        }

        @ExceptionHandler(WorkContinuesException.class)
        ResponseEntity<Void> accepted() {
            return ResponseEntity.accepted().build();
        }
    }

    @ParameterizedTest
    @CsvSource({"/orders, 409 in-progress, 200", "/direct, 409 in-progress, 201", "/accepting, 202, 200"})
    void aRetryGetsTheResultOfWorkThatContinued(String path, String meanwhile, int status) {
        DurableShop.failUntilMended(id, "charge");

        assertThat(summary(client.post(path, key, cart))).isEqualTo(meanwhile);
        assertThat(summary(client.post(path, key, cart))).isEqualTo(meanwhile);
        // The cancel route would need a tenant, so this cancels the filter's record as the route does.
        assertThat(StoredResponse.operation(APP.context().getBean(Semel.class))
                        .build()
                        .cancel(Call.of(key).caller("anonymous"))
                        .state())
                .isEqualTo(State.RUNNING);
        DurableShop.mend(id, "charge");

        DurableShop.awaitTrue(() -> !summary(client.post(path, key, cart)).equals(meanwhile));
        HttpResponse<String> replay = client.post(path, key, cart);
        assertThat(summary(replay)).isEqualTo(status + " replayed");
        assertThat(replay.body()).isEqualTo("tea charged");
    }

    @Test
    void theFirstCallerHearsThatItsWorkGoesOnAndTheRetryingClientWaitsForIt() {
        DurableShop.failUntilMended(id, "ship");
        HttpResponse<String> first = client.post("/orders", key, cart);
        assertThat(first.body()).contains("was accepted", "has not failed");
        assertThat(first.headers().map()).containsKeys("Retry-After", "Semel-Refused");
        DurableShop.mend(id, "ship");

        Result result = RetryingClient.builder(HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .build())
                .build()
                .send(
                        HttpRequest.newBuilder(first.uri())
                                .header("Content-Type", "application/json")
                                .header("X-API-Key", "ann")
                                .POST(HttpRequest.BodyPublishers.ofString(cart))
                                .build(),
                        key);

        assertThat(result).isInstanceOf(Result.Success.class);
        assertThat(shop.effects("step", id)).containsExactly("reserve", "charge", "ship");
        assertThat(shop.effects("who", id)).containsOnly("nobody of null in null");
    }

    @Test
    void aControllerWithAnEffectOfItsOwnIsNotRunAgainWhenWorkContinues() {
        DurableShop.failUntilMended(id, "charge");
        HttpResponse<String> first = client.post("/mailing", key, cart);
        String retry = summary(client.post("/mailing", key, cart));
        DurableShop.mend(id, "charge");

        assertThat(Runs.of(id + "mail")).isOne();
        assertThat(first.body()).contains("was accepted", "has not failed");
        assertThat(first.headers().map()).doesNotContainKey("Semel-Refused");
        assertThat(retry).isEqualTo("502 outcome-unknown");
    }

    @ParameterizedTest
    @CsvSource({"/orders, 200", "/direct, 201"})
    void aRetryGetsTheResultAlthoughTheFirstAnswerWasLost(String path, String status) {
        DurableShop.failUntilMended(id, "charge");
        Orders.LOSING.add(key);
        client.post(path, key, cart);
        assertThat(summary(client.post(path, key, cart))).isEqualTo("409 in-progress");
        DurableShop.BEFORE.put(id + "charge", () -> Runs.count(id + "charged"));

        DurableShop.awaitTrue(() -> client.post(path, key, cart).statusCode() != 409);

        assertThat(summary(client.post(path, key, cart))).isEqualTo(status + " replayed");
        assertThat(Runs.of(id + "charged")).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/mailing", "/made-up"})
    void aLostAnswerStaysInDoubtIfARetryCouldRepeatAnEffect(String path) {
        Orders.LOSING.add(key);
        assertThat(summary(client.post(path, key, cart))).isEqualTo("200");

        assertThat(summary(client.post(path, key, cart))).isEqualTo("502 outcome-unknown");
        assertThat(Runs.of(id + "mail")).isLessThan(2);
        assertThat(shop.effects("step", id + 2)).isEmpty();
    }

    @Test
    void aControllerThatMakesUpItsKeyDoesNotStartTheWorkTwice() {
        DurableShop.failUntilMended(id + 1, "ship");
        assertThat(summary(client.post("/made-up", key, cart))).isEqualTo("409 in-progress");

        String retry = summary(client.post("/made-up", key, cart));

        DurableShop.mend(id + 1, "ship");
        assertThat(shop.effects("step", id + 2)).isEmpty();
        assertThat(retry).isEqualTo("502 outcome-unknown");
    }

    @Test
    void onlyItsOwnCallerSeesOrCancelsACall() {
        Browser other = APP.client(Map.of("X-API-Key", "bob"));
        assertThat(summary(client.post("/orders", key, cart))).isEqualTo("200");

        assertThat(client.get("/orders/" + id).body()).isEqualTo("COMPLETED");
        assertThat(client.get("/orders/" + id + "/cancel").body()).isEqualTo("COMPLETED");
        assertThat(other.get("/orders/" + id).body()).isEqualTo("ABSENT");
        assertThat(summary(other.get("/orders/" + id + "/cancel"))).isEqualTo("422 credential-changed");
    }

    @Test
    void aCancelledKeyIsGone() {
        assertThat(client.get("/orders/" + id + "/cancel").body()).isEqualTo("CANCELLED");

        assertThat(summary(client.post("/orders", key, cart))).isEqualTo("410 key-cancelled");
        assertThat(shop.effects("step", id)).isEmpty();
    }

    @Test
    void undoneWorkIsNotReportedAsNeverRun() {
        DurableShop.BEFORE.put(id + "charge", () -> {
            throw new DurableShop.Unreachable();
        });
        assertThat(summary(client.post("/orders", key, cart))).isEqualTo("409 in-progress");
        Semel semel = APP.context().getBean(Semel.class);
        semel.pauseDurableWork();
        try {
            DurableShop.awaitTrue(() -> queued(semel).findAny().isPresent());
            queued(semel).forEach(record -> semel.records().undo(record.id(), "an operator"));
        } finally {
            semel.resumeDurableWork();
        }

        DurableShop.awaitTrue(() -> client.get("/orders/" + id).body().equals("UNDONE"));
        assertThat(summary(client.post("/orders", key, cart))).isEqualTo("410 undone");
        assertThat(shop.effects("step", id)).containsExactly("reserve", "release");
    }

    @Test
    void argumentsOverTheLimitAreTheClientsFaultAndLeaveNoDoubt() {
        assertThat(summary(client.post("/direct", key, cart.replace("tea", "t".repeat(1024)))))
                .isEqualTo("413 request-too-large");

        assertThat(summary(client.post("/direct", key, cart))).isEqualTo("201");
    }

    private Stream<RecordInfo> queued(Semel semel) {
        return semel.records().list(State.QUEUED, null, 100).items().stream()
                .filter(record -> record.key().equals(id));
    }
}

package dev.semel.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.RecordInfo;
import dev.semel.State;
import dev.semel.shop.bank.Bank;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The JSON API and the checkout, on each database that the shop offers. */
@ParameterizedClass
@ValueSource(strings = {"SQLITE", "POSTGRESQL", "MYSQL"})
class ApiTest {
    private static final String CART = "{\"customer\":\"張\",\"product\":\"HOUSE\",\"quantity\":2}";

    @TempDir
    static Path directory;

    private static Database database;
    private static RunningShop shop;

    @Parameter
    String engine;

    @BeforeParameterizedClassInvocation
    static void open(String engine) {
        database = engine.equals("SQLITE") ? null : Server.valueOf(engine).freshDatabase();
        shop = new RunningShop(database == null ? RunningShop.sqliteIn(directory) : database.jdbcUrl());
    }

    @AfterParameterizedClassInvocation
    static void close() throws Exception {
        try (Database dropped = database;
                RunningShop closed = shop) {
            database = null;
            shop = null;
        }
    }

    @BeforeEach
    void startAfresh() {
        shop.clear();
    }

    @Test
    void aRetriedPostMakesOneOrderWhoseNumberIsAString() {
        Sender post = keyed("POST", "/api/orders");
        Reply first = post.json(CART).send();
        assertThat(summaries(
                        post.json(CART),
                        post.json(CART.replace('2', '3')),
                        request("POST", "/api/orders").json(CART)))
                .containsExactly("201 replayed", "422 key-reused", "400 key-missing");
        assertThat(shop.orders()).hasSize(1);
        assertThat(first.text()).contains("\"id\":\"" + shop.orders().get(0).id() + "\"", "\"cents\":1900", "張");
        assertThat(keyed("POST", "/api/orders")
                        .json(CART.replace("2", "0"))
                        .send()
                        .status())
                .isEqualTo(400);
    }

    @Test
    void aPutNeedsTheCurrentVersionAndItsRetryGetsTheFirstAnswer() {
        String order = place();
        String more = CART.replace('2', '5');
        Sender put = keyed("PUT", order).with("If-Match", "\"1\"").json(more);
        assertThat(summaries(
                        put,
                        put,
                        request("PUT", order).with("If-Match", "\"1\"").json(CART),
                        request("PUT", order).json(CART)))
                .containsExactly("200", "200 replayed", "412", "428");
        Reply now = request("GET", order).send();
        assertThat(now.headers("ETag")).containsExactly("\"2\"");
        assertThat(now.text()).contains("\"quantity\":5");
    }

    @Test
    void aCancelledOrderCannotBePaid() {
        String order = place();
        Sender delete = request("DELETE", order);
        assertThat(summaries(delete, delete, request("POST", order + "/payment"), request("DELETE", "/api/orders/1")))
                .containsExactly("204", "204", "409", "404");
        assertThat(shop.bank().latestCharges()).isEmpty();
    }

    @Test
    void racingPaymentsAndALostResponseChargeOnce() {
        String order = place();
        Sender pay = request("POST", order + "/payment");
        shop.bank().loseResponses(true);
        assertThat(Stream.generate(pay::sendAsync).limit(8).toList())
                .map(reply -> reply.join().status())
                .containsOnly(202);
        assertThat(request("DELETE", order).send().status()).isEqualTo(409);

        shop.bank().loseResponses(false);
        RunningShop.until(() -> pay.send().status() == 200);
        shop.assertPaidOrders(1);
    }

    @Test
    void aFormSubmittedManyTimesAtOnceMakesOneOrder() {
        Reply page = request("GET", "/").send();
        String token = page.text().replaceFirst("(?s).*name=\"_semel\" value=\"([^\"]+)\".*", "$1");
        Sender form = request("POST", "/checkout")
                .with("Cookie", page.headers("Set-Cookie").get(0).replaceFirst(";.*", ""))
                .with("Content-Type", "application/x-www-form-urlencoded");
        assertThat(form.body("customer=Ada&product=TEA&quantity=x&_semel=" + token)
                        .send()
                        .text())
                .contains("Choose a coffee from the list");
        Sender submit = form.body("customer=Ada&product=DECAF&quantity=1&_semel=" + token);
        assertThat(Stream.generate(submit::sendAsync).limit(8).toList())
                .map(reply -> reply.join().status())
                .containsOnly(303);
        shop.assertPaidOrders(1);
    }

    @Test
    void aDeclinedCardPutsTheBagsBackOnce() {
        String order = place();
        Sender pay = request("POST", order + "/payment");
        shop.bank().declineCards(true);
        assertThat(pay.send().status()).isIn(202, 402);
        shop.awaitCheckouts();

        shop.bank().declineCards(false);
        assertThat(summaries(pay, pay)).containsExactly("402", "402");
        assertThat(request("GET", order).send().text()).contains("\"state\":\"DECLINED\"");
        assertThat(shop.bagsOf(Product.HOUSE)).isEqualTo(RunningShop.BAGS);
        assertThat(shop.bank().latestCharges()).isEmpty();
    }

    @Test
    void anOperatorsUndoRefundsAChargeThatWasInDoubt() {
        shop.bank().loseResponses(true);
        request("POST", place() + "/payment").send();
        Supplier<List<RecordInfo>> inDoubt =
                () -> shop.records().list(State.IN_DOUBT, null, 10).items();
        RunningShop.until(() -> !inDoubt.get().isEmpty());

        shop.records().undo(inDoubt.get().get(0).id(), "a test");
        shop.bank().loseResponses(false);
        shop.awaitCheckouts();

        assertThat(shop.bank().latestCharges()).map(Bank.Charge::cents).containsExactlyInAnyOrder(1900L, -1900L);
        assertThat(shop.bagsOf(Product.HOUSE)).isEqualTo(RunningShop.BAGS);
    }

    @Test
    void racingOrdersForTheLastBagsChargeOnlyThoseThatGetThem() {
        shop.setStock(5);
        List<Sender> payments = Stream.generate(() -> request("POST", place() + "/payment"))
                .limit(4)
                .toList();
        payments.stream().map(Sender::sendAsync).toList().forEach(CompletableFuture::join);
        shop.awaitCheckouts();

        assertThat(summaries(payments.toArray(Sender[]::new))).containsExactlyInAnyOrder("200", "200", "409", "409");
        assertThat(shop.bagsOf(Product.HOUSE)).isOne();
        assertThat(shop.bank().latestCharges()).hasSize(2);
    }

    @Test
    void theApisErrorsAreProblemDetails() {
        Reply refused = request("PUT", place()).json(CART).send();

        assertThat(refused.headers("Content-Type")).containsExactly("application/problem+json");
        assertThat(refused.text()).contains("Send the order's ETag in If-Match.");
    }

    private static String place() {
        return keyed("POST", "/api/orders")
                .json(CART)
                .send()
                .headers("Location")
                .get(0);
    }

    private static Sender request(String method, String path) {
        return Sender.of(method, shop.url(path));
    }

    private static Sender keyed(String method, String path) {
        return request(method, path).key(UUID.randomUUID().toString());
    }

    private static List<String> summaries(Sender... requests) {
        return Stream.of(requests).map(request -> request.send().summary()).toList();
    }
}

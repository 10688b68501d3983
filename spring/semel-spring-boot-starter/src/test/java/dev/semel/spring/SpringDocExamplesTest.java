package dev.semel.spring;

import static dev.semel.spring.internal.tenant.TenantShop.TENANT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.CallContext;
import dev.semel.Doubt;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.id.Sequence;
import dev.semel.id.Snowflake;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.client.RestClient;

/** The examples of docs/spring.md. */
class SpringDocExamplesTest {
    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            Contexts.withJdbc("Jackson"),
            List.of("spring.datasource.url=" + Contexts.newH2(), "semel.sweep-interval=50ms"),
            Shop.class,
            Beans.class,
            Bank.class,
            Stock.class);

    private final Shop shop = CONTEXT.getBean(Shop.class);
    private final Bank bank = CONTEXT.getBean(Bank.class);
    private final String key = Runs.newKey();

    record Order(@StringId long id, String item) {}

    public record OrderRequest(String id, String item) {}

    public record Payment(String id, boolean losesReply) {}

    record Receipt(String charge) {}

    static class OutOfStock extends RuntimeException {}

    static class BankUnreachable extends RuntimeException {}

    static class Bank {
        final Map<String, Receipt> charges = new ConcurrentHashMap<>();

        Receipt charge(String downstreamKey, Payment payment) {
            Receipt receipt = new Receipt("charge " + Runs.count(payment.id()));
            charges.put(downstreamKey, receipt);
            if (payment.losesReply()) {
                throw new IllegalStateException("timeout");
            }
            return receipt;
        }

        Optional<Receipt> find(String downstreamKey) {
            return Optional.ofNullable(charges.get(downstreamKey));
        }
    }

    record Stock(JdbcTemplate jdbc) {
        Stock {
            jdbc.execute("CREATE TABLE stock (units int) AS VALUES 100");
            jdbc.execute("CREATE TABLE orders (id bigint, item varchar(80))");
        }

        void take(String item) {
            if (item.equals("caviar")) {
                throw new OutOfStock();
            }
        }

        Order save(Order order) {
            jdbc.update("INSERT INTO orders VALUES (?, ?)", order.id(), order.item());
            return order;
        }

        int units() {
            return jdbc.queryForObject("SELECT units FROM stock", int.class);
        }
    }

    static class Shop {
        @Autowired
        Stock stock;

        @Autowired
        Stock orders;

        @Autowired
        Bank bank;

        @Autowired
        Snowflake ids;

        @Autowired
        JdbcTemplate jdbc;

        @Autowired
        Step.Database<Integer> reserve;

        @Autowired
        Step.Outside<Receipt> charge;

        @Transactional
        @Idempotent(name = "place-order", key = "#request.id", rejections = OutOfStock.class)
        public Order place(OrderRequest request) {
            stock.take(request.item());
            return orders.save(new Order(ids.next(), request.item()));
        }

        @Idempotent(name = "pay", key = "#payment.id", harmless = BankUnreachable.class, resolver = "findCharge")
        public Receipt pay(Payment payment) {
            return bank.charge(CurrentCall.attempt().downstreamKey(), payment);
        }

        @Idempotent(
                name = "checkout",
                key = "#payment.id",
                steps = {"reserve", "charge"})
        public Receipt checkOut(Payment payment) {
            CurrentCall.run(reserve, connection -> jdbc.update("UPDATE stock SET units = units - 1"));
            return CurrentCall.run(charge, attempt -> bank.charge(attempt.downstreamKey(), payment));
        }
    }

    static class Beans {
        @Bean
        Resolver<Receipt> findCharge(Bank bank) {
            return inquiry ->
                    bank.find(inquiry.downstreamKey()).map(Resolution::happened).orElseGet(Resolution::notHappened);
        }

        @Bean
        Step.Database<Integer> reserve(JsonCodecs json) {
            return Step.database("reserve", json.of(Integer.class));
        }

        @Bean
        Step.Outside<Receipt> charge(JsonCodecs json, Resolver<Receipt> findCharge) {
            return Step.outside("charge", json.of(Receipt.class)).whenInDoubt(Doubt.ask(findCharge));
        }

        @Bean
        CallContext callContext() {
            return CallContext.ofTenant(TENANT::get, TENANT::set);
        }

        @Bean
        Sequence invoiceNumbers(Store store) {
            return Sequence.builder(store, "invoices").startAt(1_000).build();
        }
    }

    @Test
    void placesAnOrderOnce() {
        Order first = shop.place(new OrderRequest(key, "tea"));

        assertThat(shop.place(new OrderRequest(key, "tea"))).isEqualTo(first);
        assertThatThrownBy(() -> shop.place(new OrderRequest(key + 1, "caviar")))
                .isInstanceOf(OutOfStock.class);
    }

    @Test
    void settlesAPaymentWhoseReplyWasLost() {
        assertThatThrownBy(() -> shop.pay(new Payment(key, true))).hasMessage("timeout");

        assertThat(shop.pay(new Payment(key, true)))
                .isEqualTo(new Receipt("charge 1"))
                .isIn(bank.charges.values());
    }

    @Test
    void resumesACheckout() {
        int units = CONTEXT.getBean(Stock.class).units();
        assertThatThrownBy(() -> shop.checkOut(new Payment(key, true))).hasMessage("timeout");

        assertThat(shop.checkOut(new Payment(key, true))).isEqualTo(new Receipt("charge 1"));
        assertThat(CONTEXT.getBean(Stock.class).units()).isEqualTo(units - 1);
    }

    @Test
    void finishesAnInterruptedCheckoutByItsRecord() throws Exception {
        Semel semel = CONTEXT.getBean(Semel.class);
        Map<String, Payment> payments = Map.of(key, new Payment(key, true));
        assertThatThrownBy(() -> shop.checkOut(payments.get(key))).hasMessage("timeout");
        await().atMost(Duration.ofMinutes(1)).until(() -> stateOfCheckout(semel) == State.INTERRUPTED);

        for (RecordInfo record :
                semel.records().list(State.INTERRUPTED, null, 100).items()) {
            if (record.operation().equals("checkout")) {
                CurrentCall.resume(record, () -> shop.checkOut(payments.get(record.key())));
            }
        }

        assertThat(stateOfCheckout(semel)).isEqualTo(State.COMPLETED);
        assertThat(Runs.of(key)).isOne();
    }

    private State stateOfCheckout(Semel semel) {
        return semel.records().find("checkout", Call.of(key)).orElseThrow().state();
    }

    @Test
    void numbersInvoices() {
        assertThat(CONTEXT.getBean(Sequence.class).next()).isEqualTo(1_000);
    }

    static CompletableFuture<?> inBackground(RestClient bank, Executor pool) {
        return CompletableFuture.supplyAsync(
                () -> bank.post().retrieve().toBodilessEntity(), CurrentCall.carryTo(pool));
    }

    static RestClient client(String bankUrl) {
        RestClient bank = RestClient.builder()
                .baseUrl(bankUrl)
                .requestInterceptor(new DownstreamKeyInterceptor())
                .build();
        return bank;
    }
}

package dev.semel.spring.guide;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Doubt;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.IdempotentCalls;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.Runs;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.stereotype.Service;

/** The examples of durable methods in docs/spring.md. */
class DurableDocExamplesTest {
    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            Contexts.withJdbc("Jackson"),
            List.of(
                    "spring.datasource.url=" + Contexts.newH2(),
                    "semel.sweep-interval=50ms",
                    "semel.store-timeout=30s"),
            Checkout.class,
            CheckoutSteps.class,
            Bank.class);

    private final Checkout checkout = CONTEXT.getBean(Checkout.class);
    private final IdempotentCalls calls = CONTEXT.getBean(IdempotentCalls.class);
    private final JdbcTemplate jdbc = CONTEXT.getBean(JdbcTemplate.class);
    private final String cartId = Runs.newKey();
    private final String userName = "ann";

    @BeforeEach
    void logIn() {
        jdbc.execute("DROP TABLE IF EXISTS stock; CREATE TABLE stock (units int) AS VALUES 10");
        SecurityContextHolder.getContext()
                .setAuthentication(new TestingAuthenticationToken(userName, "", "ROLE_BUYER"));
    }

    @AfterEach
    void logOut() {
        SecurityContextHolder.clearContext();
    }

    @Test
    void aLostReplyIsSettledByAskingTheBank() {
        assertThat(checkout.checkOut(new Cart(cartId, "loses replies"))).isEqualTo(new Receipt(1));

        State state = calls.of("checkout", cartId).status().state();
        boolean neverRuns = calls.of("checkout", cartId).cancel().state() == State.CANCELLED;

        assertThat(state).isEqualTo(State.COMPLETED);
        assertThat(neverRuns).isFalse();
        assertThat(units()).isEqualTo(9);

        Step.Outside<Receipt> charge = CONTEXT.getBean(CheckoutSteps.class)
                .charge(CONTEXT.getBean(JsonCodecs.class), CONTEXT.getBean(Bank.class));
        Receipt receipt = new Receipt(2);
        calls.of("checkout", cartId).caller(userName).settle(charge, Resolution.happened(receipt));
        assertThat(calls.of("checkout", cartId).status().result()).contains(new Receipt(1));
    }

    @Test
    void aDeclinedCardReleasesTheStock() {
        assertThatThrownBy(() -> checkout.checkOut(new Cart(cartId, "declined")))
                .isInstanceOf(CardDeclined.class);

        assertThat(units()).isEqualTo(10);
    }

    private int units() {
        return jdbc.queryForObject("SELECT units FROM stock", int.class);
    }
}

record Cart(String id, String card) {}

record Receipt(int charge) {}

class CardDeclined extends RuntimeException {}

class Bank {
    private final Map<String, Receipt> charges = new ConcurrentHashMap<>();

    Receipt charge(String downstreamKey, Cart cart) {
        if (cart.card().equals("declined")) {
            throw new CardDeclined();
        }
        charges.put(downstreamKey, new Receipt(Runs.count(cart.id())));
        throw new IllegalStateException("timeout");
    }

    Optional<Receipt> find(String downstreamKey) {
        return Optional.ofNullable(charges.get(downstreamKey));
    }
}

@Service
class Checkout {
    @Autowired
    Step.Database<Integer> reserve;

    @Autowired
    Step.Database<Integer> release;

    @Autowired
    Step.Outside<Receipt> charge;

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    Bank bank;

    @Idempotent(
            name = "checkout",
            key = "#cart.id",
            durable = true,
            steps = {"reserve", "release", "charge"},
            rejections = CardDeclined.class)
    public Receipt checkOut(Cart cart) {
        CurrentCall.run(reserve, connection -> jdbc.update("UPDATE stock SET units = units - 1"));
        CurrentCall.onUndo(release, connection -> jdbc.update("UPDATE stock SET units = units + 1"));
        return CurrentCall.run(charge, attempt -> bank.charge(attempt.downstreamKey(), cart));
    }
}

@Configuration
class CheckoutSteps {
    @Bean
    Step.Database<Integer> reserve(JsonCodecs json) {
        return Step.database("reserve", json.of(Integer.class));
    }

    @Bean
    Step.Database<Integer> release(JsonCodecs json) {
        return Step.database("release", json.of(Integer.class));
    }

    @Bean
    Step.Outside<Receipt> charge(JsonCodecs json, Bank bank) {
        return Step.outside("charge", json.of(Receipt.class))
                .whenInDoubt(Doubt.ask(inquiry -> bank.find(inquiry.downstreamKey())
                        .map(Resolution::happened)
                        .orElseGet(Resolution::notHappened)));
    }
}

package dev.semel.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.DurableOperation;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.WorkContinuesException;
import dev.semel.jdbc.JdbcStore;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.sqlite.SQLiteDataSource;

/** The Java examples of the page on durable operations. */
class DurableDocExamplesTest {
    private final String idempotencyKey = "order-17";
    private final String userId = "user-1";
    private final Bank bank = new Bank();
    private final Orders orders = new Orders();
    private final List<String> shown = new ArrayList<>();

    record Cart(String card) {}

    record Receipt(int number) {}

    static final class CardDeclined extends RuntimeException {
        CardDeclined(String message) {
            super(message);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "good, Receipt, reserved paid",
        "empty, declined, reserved released",
        "slow, working on it, reserved paid"
    })
    void aCheckoutEndsPaidOrUndone(String card, String message, String history, @TempDir Path directory)
            throws SQLException {
        Tables tables = new Tables("SQLITE", directory);
        SQLiteDataSource dataSource = new SQLiteDataSource();
        dataSource.setUrl(tables.url);

        ObjectMapper mapper = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        Codec<Cart> cartCodec = Codec.of(mapper::writeValueAsBytes, json -> mapper.readValue(json, Cart.class));
        Codec<Receipt> receiptCodec =
                Codec.of(mapper::writeValueAsBytes, json -> mapper.readValue(json, Receipt.class));
        Codec<Long> idCodec = Codec.of(mapper::writeValueAsBytes, json -> mapper.readValue(json, Long.class));

        Step.Database<Long> reserve = Step.database("reserve", idCodec);
        Step.Database<Void> release = Step.database("release", Codec.none());
        Step.Database<Void> markPaid = Step.database("mark-paid", Codec.none());
        Step.Outside<Receipt> charge = Step.outside("charge", receiptCodec)
                .whenInDoubt(Doubt.ask(inquiry -> bank.find(inquiry.downstreamKey())
                        .map(Resolution::happened)
                        .orElseGet(Resolution::notHappened)));

        Semel semel = Semel.builder(JdbcStore.create(dataSource)).build();

        DurableOperation<Cart, Receipt> checkout = semel.durable("checkout", cartCodec, receiptCodec)
                .steps(reserve, release, charge, markPaid)
                .rejects(CardDeclined.class, CardDeclined::new)
                .harmless(ConnectException.class)
                .build((cart, steps) -> {
                    long order = steps.run(reserve, connection -> orders.reserve(connection, cart));
                    steps.onUndo(release, connection -> orders.release(connection, order));
                    Receipt receipt = steps.run(charge, attempt -> bank.charge(attempt.downstreamKey(), cart));
                    steps.run(markPaid, connection -> orders.markPaid(connection, order));
                    return receipt;
                });

        Cart cart = new Cart(card);
        Call call = Call.of(idempotencyKey).caller(userId);
        try {
            show(checkout.run(call, cart));
        } catch (CardDeclined declined) {
            show("Your card was declined, and the stock is released.");
        } catch (WorkContinuesException continuing) {
            show("We have your order, and are working on it.");
        }

        if (card.equals("slow")) {
            Receipt receipt = new Receipt(1);
            checkout.settle(Call.of(idempotencyKey).caller(userId), charge, Resolution.happened(receipt));
        }

        await().atMost(Duration.ofMinutes(1)).until(() -> checkout.status(call).state() == State.COMPLETED);
        assertThat(shown).singleElement().asString().contains(message);
        assertThat(String.join(" ", tables.notes("reserved", "17"))).isEqualTo(history);
        semel.close();
    }

    private void show(Object text) {
        shown.add(text.toString());
    }

    static final class Bank {
        Receipt charge(String reference, Cart cart) throws SocketTimeoutException {
            return switch (cart.card()) {
                case "empty" -> throw new CardDeclined("No funds");
                case "slow" -> throw new SocketTimeoutException();
                default -> new Receipt(1);
            };
        }

        Optional<Receipt> find(String reference) {
            return Optional.empty();
        }
    }

    static final class Orders {
        long reserve(Connection connection, Cart cart) throws SQLException {
            note(connection, 17, "reserved");
            return 17;
        }

        Void release(Connection connection, long order) throws SQLException {
            return note(connection, order, "released");
        }

        Void markPaid(Connection connection, long order) throws SQLException {
            return note(connection, order, "paid");
        }

        private static Void note(Connection connection, long order, String event) throws SQLException {
            Tables.insert(connection, "reserved", String.valueOf(order), event);
            return null;
        }
    }
}

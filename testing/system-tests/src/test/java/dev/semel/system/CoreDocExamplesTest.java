package dev.semel.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Call;
import dev.semel.CallContext;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.HeldLock;
import dev.semel.KeyCancelledException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.MemoryStore;
import dev.semel.store.Page;
import dev.semel.testkit.FaultyStore;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

/** The Java examples of the README and of the pages on leased operations, timeouts, steps, locks and stores. */
class CoreDocExamplesTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final ThreadLocal<String> USER = new ThreadLocal<>();

    private final ObjectMapper mapper = new ObjectMapper();
    private final Codec<Receipt> receiptCodec =
            Codec.of(mapper::writeValueAsBytes, json -> mapper.readValue(json, Receipt.class));
    private final Codec<Long> idCodec = Codec.of(mapper::writeValueAsBytes, json -> mapper.readValue(json, Long.class));
    private final String idempotencyKey = "order-17";
    private final String userId = "user-1";
    private final String orderJson = "{}";
    private final Call call = Call.of(idempotencyKey).reference("invoice 17");
    private final CardBank bank = new CardBank();
    private final Orders orders = new Orders();
    private final SQLiteDataSource dataSource = new SQLiteDataSource();
    private final List<Object> shown = new ArrayList<>();
    private Tables tables;
    private JdbcStore sqlStore;
    private Semel semel;

    record Receipt(int number) {}

    static final class CardDeclined extends RuntimeException {
        CardDeclined(String message) {
            super(message);
        }
    }

    @BeforeEach
    void open(@TempDir Path directory) throws SQLException {
        tables = new Tables("SQLITE", directory);
        dataSource.setUrl(tables.url);
        sqlStore = JdbcStore.create(dataSource);
        semel = Semel.builder(sqlStore).build();
    }

    @AfterEach
    void close() {
        semel.close();
        sqlStore.close();
    }

    @Test
    void aPaymentIsMadeOnce() {
        Semel semel = Semel.builder(JdbcStore.create(dataSource)).build();

        Operation<Receipt> pay = semel.operation("pay", receiptCodec)
                .whenInDoubt(Doubt.ask(inquiry -> bank.lookUp(inquiry.downstreamKey())))
                .build();

        Call call = Call.of(idempotencyKey).caller(userId).payload(orderJson);
        Receipt receipt = pay.run(call, attempt -> bank.charge(attempt.downstreamKey(), orderJson));

        assertThat(pay.run(call, attempt -> bank.charge(attempt.downstreamKey(), orderJson)))
                .isEqualTo(receipt);
        assertThat(bank.charges).isOne();
        semel.close();
    }

    @Test
    void aContextGivesEachTenantItsOwnKeys() {
        Semel semel = Semel.builder(JdbcStore.create(dataSource))
                .callContext(CallContext.ofTenant(TENANT::get, TENANT::set).withCaller(USER::get))
                .build();
        Operation<Receipt> pay = semel.operation("pay", receiptCodec).build();

        for (String tenant : List.of("acme", "globex", "acme")) {
            TENANT.set(tenant);
            pay.run(call, attempt -> bank.charge(attempt.downstreamKey(), orderJson));
        }

        assertThat(bank.charges).isEqualTo(2);
        TENANT.remove();
        semel.close();
    }

    @Test
    void outcomesAndStagesTellAFirstRunFromAReplay() {
        Operation<Receipt> pay = semel.operation("pay", receiptCodec)
                .rejects(CardDeclined.class, CardDeclined::new)
                .harmless(ConnectException.class)
                .waitFor(Duration.ofSeconds(5))
                .build();
        Outcome<Receipt> outcome = pay.tryRun(call, attempt -> bank.charge(attempt.downstreamKey(), orderJson));
        if (outcome instanceof Outcome.Completed<Receipt> completed) {
            show(completed.value(), completed.replayed());
        }
        CompletionStage<Outcome<Receipt>> later =
                pay.runAsync(call, attempt -> bank.chargeAsync(attempt.downstreamKey(), orderJson));

        assertThat(shown).containsExactly(new Receipt(1), false);
        assertThat(later.toCompletableFuture().join()).isEqualTo(new Outcome.Completed<>(new Receipt(1), true));
    }

    @Test
    void aResolverFindsTheChargeWhoseAnswerWasLost() {
        Operation<Receipt> pay = semel.operation("pay", receiptCodec)
                .whenInDoubt(Doubt.ask(inquiry -> bank.find(inquiry.downstreamKey())
                        .map(Resolution::happened)
                        .orElseGet(Resolution::notHappened)))
                .build();
        loseTheAnswer(pay);

        assertThat(pay.run(call, attempt -> bank.charge(attempt.downstreamKey(), orderJson)))
                .isEqualTo(new Receipt(1));
    }

    @Test
    void aReconciliationResolvesFromTheStatement() {
        Operation<Receipt> pay = semel.operation("pay", receiptCodec).build();
        loseTheAnswer(pay);
        Map<String, Receipt> statement = Map.of("invoice 17", new Receipt(1));

        String cursor = null;
        do {
            Page<RecordInfo> page = pay.inDoubt(cursor, 100);
            for (RecordInfo record : page.items()) {
                Receipt receipt = statement.get(record.reference());
                if (receipt != null) {
                    pay.resolve(record.id(), Resolution.happened(receipt), "the nightly reconciliation");
                }
            }
            cursor = page.next();
        } while (cursor != null);

        assertThat(pay.status(call).result()).contains(new Receipt(1));
    }

    @Test
    void aCancelledKeyRefusesItsLateRequest() {
        Operation<Receipt> pay = semel.operation("pay", receiptCodec).build();

        if (pay.cancel(call).state() == State.CANCELLED) {
            show("Nothing was charged, and nothing will be.");
        }

        assertThat(shown).hasSize(1);
        assertThat(pay.tryRun(call.payload(orderJson), attempt -> bank.charge(attempt.downstreamKey(), orderJson)))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.exception()).isInstanceOf(KeyCancelledException.class));
        assertThat(bank.charges).isZero();
    }

    @Test
    void aCheckoutRunsItsThreeSteps() throws SQLException {
        Step.Database<Long> reserve = Step.database("reserve", idCodec);
        Step.Outside<Receipt> charge = Step.outside("charge", receiptCodec)
                .whenInDoubt(Doubt.ask(inquiry -> bank.lookUp(inquiry.downstreamKey())));
        Step.Database<Void> markPaid = Step.database("mark-paid", Codec.none());

        SteppedOperation<Receipt> checkout = semel.stepped("checkout", receiptCodec)
                .steps(reserve, charge, markPaid)
                .build();

        Receipt result = checkout.run(call, steps -> {
            long orderId = steps.run(reserve, connection -> orders.reserve(connection, orderJson));
            Receipt receipt = steps.run(charge, attempt -> bank.charge(attempt.downstreamKey(), orderJson));
            steps.run(markPaid, connection -> orders.markPaid(connection, orderId));
            return receipt;
        });

        assertThat(result).isEqualTo(new Receipt(1));
        assertThat(tables.notes("paid", "17")).hasSize(1);
    }

    @Test
    void aReportIsWrittenUnderALock() throws InterruptedException {
        Report report = new Report();

        Optional<HeldLock> acquired = semel.lock("nightly-report").tryAcquire(Duration.ofSeconds(10));
        if (acquired.isPresent()) {
            try (HeldLock lock = acquired.get()) {
                lock.lost().thenRun(report::cancel);
                report.write(lock.fencingToken());
            }
        }

        assertThat(shown).containsExactly(1L);
    }

    @Test
    void aStoreFailsOnCue() {
        FaultyStore store = FaultyStore.around(MemoryStore.create());
        store.failNext(FaultyStore.Request.COMPLETE, FaultyStore.Fault.LOSE_REPLY);

        try (Semel tested = Semel.builder(store).build()) {
            tested.operation("pay", Codec.string()).build().run(call, attempt -> "done");
        }
        assertThat(store.count(FaultyStore.Request.READ)).isOne();
    }

    private void loseTheAnswer(Operation<Receipt> pay) {
        assertThatThrownBy(() -> pay.run(call, attempt -> {
                    throw new IOException("No answer about " + bank.charge(attempt.downstreamKey(), orderJson));
                }))
                .isInstanceOf(IOException.class);
    }

    private void show(String text) {
        shown.add(text);
    }

    private void show(Receipt receipt, boolean replayed) {
        shown.addAll(List.of(receipt, replayed));
    }

    static final class CardBank {
        private final Map<String, Receipt> debits = new HashMap<>();
        int charges;

        Receipt charge(String reference, String order) {
            debits.put(reference, new Receipt(++charges));
            return debits.get(reference);
        }

        CompletionStage<Receipt> chargeAsync(String reference, String order) {
            return CompletableFuture.completedStage(charge(reference, order));
        }

        Optional<Receipt> find(String reference) {
            return Optional.ofNullable(debits.get(reference));
        }

        Resolution<Receipt> lookUp(String reference) {
            return find(reference).map(Resolution::happened).orElseGet(Resolution::notHappened);
        }
    }

    static final class Orders {
        long reserve(Connection connection, String order) throws SQLException {
            Tables.insert(connection, "reserved", "17", order);
            return 17;
        }

        Void markPaid(Connection connection, long orderId) throws SQLException {
            Tables.insert(connection, "paid", String.valueOf(orderId), "");
            return null;
        }
    }

    final class Report {
        void write(long fencingToken) {
            shown.add(fencingToken);
        }

        void cancel() {
            shown.add("cancelled");
        }
    }
}

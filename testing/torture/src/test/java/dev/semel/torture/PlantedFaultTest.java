package dev.semel.torture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.torture.Report.Figure;
import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.harness.StoreKind;
import dev.semel.torture.ledger.DurableLedger;
import dev.semel.torture.ledger.EffectLedger;
import dev.semel.torture.ledger.Ledger;
import dev.semel.torture.ledger.Order;
import dev.semel.torture.load.Clients;
import dev.semel.torture.load.Transport;
import dev.semel.torture.node.Action;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Leg;
import dev.semel.torture.node.Scenario;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Puts the real clients and ledger in front of nodes with one planted fault, to show that each check can fail. */
class PlantedFaultTest {
    private static final int VICTIM = 17;

    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final EventLoop loop = new EventLoop(failures::add);
    private Ledger ledger = new EffectLedger(kind -> 1);
    private final AtomicBoolean hung = new AtomicBoolean();
    private Scenario scenario = Scenario.GATEWAY;
    private Clients clients;

    @AfterEach
    void close() {
        loop.close();
        assertThat(failures).isEmpty();
    }

    @Test
    void soundNodesPass() {
        start((node, order) -> once(order));

        assertThat(drain(0).passed()).isTrue();
    }

    @Test
    void oneSecondEffectIsOneDoubled() {
        start((node, order) -> {
            Answer answer = once(order);
            if (order.number == VICTIM) {
                order.effects.add(new Order.Effect(0, -1));
            }
            return answer;
        });

        assertFails(drain(0), 1, 0, 0);
    }

    @Test
    void oneSuccessWithoutAnEffectIsOneLost() {
        start((node, order) -> order.number == VICTIM ? Answer.done("17") : once(order));

        assertFails(drain(0), 0, 1, 0);
    }

    @Test
    void oneRecordThatStaysInDoubtIsOneStuck() {
        start((node, order) -> order.number == VICTIM ? new Answer(Answer.Status.IN_DOUBT, "held") : once(order));

        assertFails(drain(1), 0, 0, 1);
    }

    @Test
    void oneRequestThatIsNeverAnsweredIsOneStuckThoughAnotherNodeServedItsClient() {
        start((node, order) -> order.number == VICTIM && !hung.getAndSet(true) ? null : once(order));

        assertFails(drain(0), 0, 0, 1);
    }

    @Test
    void theAuditFindsARecordThatWasForgottenAfterItsClientsHadLeft() {
        start((node, order) -> once(order));
        until(() -> ledger.orders.size() > 100);
        loop.execute(clients::stop);
        until(clients::areDone);

        start((node, order) -> order.number == VICTIM ? Answer.done("another") : once(order));
        loop.execute(clients::audit);
        until(() -> clients.areDone() && clients.audited() == ledger.orders.size());

        assertThat(loop.get(ledger::judge))
                .extracting(finding -> finding.order().number)
                .containsExactly(VICTIM);
    }

    @Test
    void aDurableOrderIsSentOnceWhateverItsAnswerAndOneThatIsLeftHalfDoneIsOneLost() {
        scenario = Scenario.DURABLE;
        ledger = new DurableLedger(false);
        start((node, order) -> {
            order.effects.add(new Order.Effect(Leg.REDEEM.number, 1));
            if (order.number != VICTIM) {
                order.effects.add(new Order.Effect(Leg.CHARGE.number, 2));
            }
            return order.number % 2 == 0 ? Answer.ACCEPTED : Transport.DISCONNECTED;
        });

        assertFails(drain(0), 0, 1, 0);
        assertThat(loop.get(clients::requests)).isEqualTo(ledger.orders.size());
    }

    @Test
    void aFailureThatNoFaultExplainsIsReported() {
        start((node, order) -> node == 1 ? new Answer(Answer.Status.UNEXPECTED, "NullPointerException") : once(order));

        until(() -> clients.unexpectedFailures().toString().contains("NullPointerException"));
    }

    @Test
    void aLedgerThatWasNotReadShowsNoZeros() {
        Report report = new Report();
        report.judged = false;

        assertThat(report.passed()).isFalse();
        assertThat(report.json(new JsonObject())).contains("\"doubled\":null,\"lost\":null,\"stuck\":null");
    }

    @Test
    void aNodeThatOnlyRefusesCountsAsNotServing() {
        start((node, order) -> node == 1 ? Answer.tryAgain("no store") : once(order));

        until(() -> clients.nodesNotServing().equals(List.of(1)));
    }

    @Test
    void aRunThatDidAlmostNothingFails() {
        Report report = new Report();
        report.add(Figure.OPERATIONS, 99);
        report.addFaults(Map.of());

        report.requireEnoughActivity();

        assertThat(report.passed()).isFalse();
        assertThat(report.problems).containsExactly("Fewer than 100 operations were finished", "No fault struck");
    }

    private static Answer once(Order order) {
        if (order.effects.isEmpty()) {
            order.effects.add(new Order.Effect(0, order.number));
        }
        return Answer.done("" + order.number);
    }

    private void start(BiFunction<Integer, Order, Answer> nodes) {
        Transport transport = new Transport() {
            @Override
            public boolean isUp(int node) {
                return true;
            }

            @Override
            public void send(int node, Order order, Action action, long sentAt, Consumer<Answer> client) {
                loop.after(
                        20, () -> Optional.ofNullable(nodes.apply(node, order)).ifPresent(client));
            }
        };
        clients = new Clients(
                loop, new Plan(scenario, StoreKind.REDIS, 1, 1, true), transport, ledger, new SplittableRandom(1));
        loop.execute(clients::start);
    }

    private Report drain(int leftOpen) {
        until(() -> ledger.orders.size() > 100);
        loop.execute(clients::stop);
        Report report = new Report();
        until(() -> {
            List<Order> open = ledger.orders.stream()
                    .filter(order -> order.waiting > 0 || order.unanswered > (order.number == VICTIM ? 1 : 0))
                    .toList();
            boolean drained = open.size() == leftOpen && (hung.get() || leftOpen > 0 || clients.areDone());
            if (drained) {
                ledger.judge().forEach(report::add);
            }
            return drained;
        });
        return report;
    }

    private void until(BooleanSupplier condition) {
        await().atMost(Duration.ofMinutes(1)).until(() -> loop.get(condition::getAsBoolean));
    }

    private static void assertFails(Report report, long doubled, long lost, long stuck) {
        assertThat(List.of(report.get(Figure.DOUBLED), report.get(Figure.LOST), report.get(Figure.STUCK)))
                .containsExactly(doubled, lost, stuck);
        assertThat(report.passed()).isFalse();
    }
}

package dev.semel.torture.ledger;

import static dev.semel.torture.node.Leg.CHARGE;
import static dev.semel.torture.node.Leg.MARK_PAID;
import static dev.semel.torture.node.Leg.PLACE;
import static dev.semel.torture.node.Leg.REDEEM;
import static dev.semel.torture.node.Leg.REISSUE;
import static dev.semel.torture.node.Leg.RELEASE;
import static dev.semel.torture.node.Leg.RESERVE;

import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.ledger.Finding.Violation;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Answer.Status;
import dev.semel.torture.node.Leg;
import dev.semel.torture.node.OrderKind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The ledger of durable orders. Each must be paid once, be fully undone, or have no effect at all, and every answer that
 * was given about it must agree with that.
 */
public final class DurableLedger extends Ledger {
    private final boolean hasDatabaseSteps;

    /** What an order's effects add up to. */
    private enum Fate {
        PAID,
        UNDONE,
        NOTHING,
        HALFWAY
    }

    public DurableLedger(boolean hasDatabaseSteps) {
        this.hasDatabaseSteps = hasDatabaseSteps;
    }

    @Override
    public void recordAnswer(Order order, int node, long sentAt, long at, Answer answer) {
        order.note(at, node, "answered", answer);
        if (answer.isFinal() || answer.status() == Status.NOT_ACCEPTED) {
            order.answers.add(answer);
        }
        // Durable work hands out an outcome only once it is stored. The bank compares this with a node's clock.
        if (answer.status() == Status.DONE || answer.status() == Status.REJECTED) {
            order.recordedBy = Math.min(order.recordedBy, at + EventLoop.CLOCK_TOLERANCE_MILLIS);
        }
    }

    @Override
    List<Finding> findDoubledOrLost() {
        List<Finding> findings = new ArrayList<>();
        for (Order order : orders) {
            if (receipts(order).size() < order.effects.size() || order.declines.size() > 1) {
                findings.add(new Finding(Violation.DOUBLED, "an effect happened more than once", order));
            }
            whyWrong(order).ifPresent(reason -> findings.add(new Finding(Violation.LOST, reason, order)));
        }
        return findings;
    }

    /** Counts the orders by what their client was told, and by their fate. */
    @Override
    public Map<String, Long> outcomes() {
        Map<String, Long> outcomes = new TreeMap<>();
        for (Order order : orders) {
            outcomes.merge(told(order) + ":" + fate(order).name().toLowerCase(Locale.ROOT), 1L, Long::sum);
        }
        return outcomes;
    }

    @Override
    public List<String> gaps() {
        return Stream.of(Fate.PAID, Fate.UNDONE)
                .filter(fate -> orders.stream().noneMatch(order -> fate(order) == fate))
                .map(fate -> "No order was " + fate.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    private static String told(Order order) {
        if (order.unconfirmed) {
            return "unconfirmed";
        }
        return order.answers.stream().anyMatch(answer -> answer.status() == Status.NOT_ACCEPTED)
                ? "refused"
                : "accepted";
    }

    private Optional<String> whyWrong(Order order) {
        Fate fate = fate(order);
        if (fate == Fate.HALFWAY) {
            return Optional.of("it is neither paid nor fully undone");
        }
        return order.answers.stream()
                .filter(answer -> !agrees(answer, order, fate))
                .findFirst()
                .map(answer -> "the answer was " + answer + ", and its effects say " + fate);
    }

    private static boolean agrees(Answer answer, Order order, Fate fate) {
        return switch (answer.status()) {
            case DONE ->
                fate == Fate.PAID && answer.text().equals("" + receipts(order).get(CHARGE));
            case REJECTED -> fate == Fate.UNDONE && order.declines.contains(answer.text());
            case ACCEPTED -> fate != Fate.NOTHING;
            case NOT_ACCEPTED, ABSENT -> fate == Fate.NOTHING;
            default -> false;
        };
    }

    private Fate fate(Order order) {
        Map<Leg, Long> receipts = receipts(order);
        boolean declined = !order.declines.isEmpty();
        if (receipts.isEmpty() && !declined) {
            return Fate.NOTHING;
        }
        Set<Leg> expected = EnumSet.of(REDEEM, declined ? REISSUE : CHARGE);
        if (hasDatabaseSteps) {
            expected.addAll(List.of(RESERVE, declined ? RELEASE : MARK_PAID));
            if (order.kind == OrderKind.SUBMIT_JOINED) {
                expected.add(PLACE);
            }
        }
        boolean releasesOtherStock =
                receipts.containsKey(RELEASE) && !receipts.get(RELEASE).equals(receipts.get(RESERVE));
        if (!receipts.keySet().equals(expected) || releasesOtherStock) {
            return Fate.HALFWAY;
        }
        return declined ? Fate.UNDONE : Fate.PAID;
    }

    private static Map<Leg, Long> receipts(Order order) {
        Map<Leg, Long> receipts = new EnumMap<>(Leg.class);
        order.effects.forEach(effect -> receipts.putIfAbsent(Leg.of(effect.leg()), effect.receipt()));
        return receipts;
    }
}

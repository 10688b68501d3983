package dev.semel.torture.ledger;

import dev.semel.torture.ledger.Finding.Violation;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the clients were told and what really happened. It shares no code with Semel, and asks it nothing. */
public abstract class Ledger {
    public final List<Order> orders = new ArrayList<>();

    public final Order open(OrderKind kind) {
        Order order = new Order(orders.size(), kind);
        orders.add(order);
        return order;
    }

    /** Records an answer, final or not, to a request that was sent at one time and answered at another. */
    public abstract void recordAnswer(Order order, int node, long sentAt, long at, Answer answer);

    /** Returns the effects and IDs that are doubled or lost. */
    abstract List<Finding> findDoubledOrLost();

    /** How many IDs were compared. */
    public long ids() {
        return 0;
    }

    /** How many orders ended in each of the ways that the scenario is about. */
    public Map<String, Long> outcomes() {
        return Map.of();
    }

    /** What the scenario is meant to show, and this run never came to. */
    public List<String> gaps() {
        return List.of();
    }

    /** An order counts once for each kind of violation, however many ways it shows. */
    public final List<Finding> judge() {
        List<Finding> findings = new ArrayList<>(findDoubledOrLost());
        for (Order order : orders) {
            findings.addAll(order.findings);
            if (order.waiting > 0) {
                findings.add(new Finding(Violation.STUCK, "a client never got a final answer", order));
            }
            if (order.unanswered > 0) {
                findings.add(new Finding(Violation.STUCK, "a node never answered a request", order));
            }
        }
        Map<List<Object>, Finding> merged = new LinkedHashMap<>();
        findings.forEach(finding -> merged.putIfAbsent(List.of(finding.order(), finding.violation()), finding));
        return List.copyOf(merged.values());
    }
}

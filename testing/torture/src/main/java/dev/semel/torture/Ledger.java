package dev.semel.torture;

import dev.semel.torture.Finding.Breach;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the clients were told and what really happened. It shares no code with Semel, and asks it nothing. */
abstract class Ledger {
    final List<Order> orders = new ArrayList<>();

    final Order open(OrderKind kind) {
        Order order = new Order(orders.size(), kind);
        orders.add(order);
        return order;
    }

    /** Takes down an answer, final or not, to a request that was sent at one time and answered at another. */
    abstract void told(Order order, int node, long sentAt, long at, Answer answer);

    /** What is doubled or lost. */
    abstract List<Finding> wrongs();

    /** How many IDs were compared. */
    long ids() {
        return 0;
    }

    /** An order counts once for each breach, however many ways it shows. */
    final List<Finding> judge() {
        List<Finding> findings = new ArrayList<>(wrongs());
        for (Order order : orders) {
            findings.addAll(order.accusations);
            if (order.waiting > 0) {
                findings.add(new Finding(Breach.STUCK, "a client never got a final answer", order));
            }
            if (order.unanswered > 0) {
                findings.add(new Finding(Breach.STUCK, "a node never answered a request", order));
            }
        }
        Map<List<Object>, Finding> merged = new LinkedHashMap<>();
        findings.forEach(finding -> merged.putIfAbsent(List.of(finding.order(), finding.breach()), finding));
        return List.copyOf(merged.values());
    }
}

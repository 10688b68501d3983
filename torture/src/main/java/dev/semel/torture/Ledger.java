package dev.semel.torture;

import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Kind;
import java.util.ArrayList;
import java.util.List;

/** What the clients were told and what really happened. It shares no code with Semel, and asks it nothing. */
abstract class Ledger {
    final List<Order> orders = new ArrayList<>();

    final Order open(Kind kind) {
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

    final List<Finding> judge() {
        List<Finding> findings = new ArrayList<>(wrongs());
        for (Order order : orders) {
            if (order.waiting > 0) {
                findings.add(new Finding(Finding.Breach.STUCK, "a client never got a final answer", order));
            }
        }
        return findings;
    }
}

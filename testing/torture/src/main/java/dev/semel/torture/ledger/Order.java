package dev.semel.torture.ledger;

import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import java.util.ArrayList;
import java.util.List;

/** One operation, under one key, and everything that is known about it. */
public final class Order {
    public static final int NO_NODE = -1;

    /** One of the things that an order must do once, such as a step. */
    public record Effect(int leg, long receipt) {}

    private record Event(long at, int node, String what, Object detail) {}

    public final int number;
    public final OrderKind kind;

    /** Each different final answer that its clients got. */
    public final List<Answer> answers = new ArrayList<>(1);

    public final List<Effect> effects = new ArrayList<>(1);

    /** The numbers of the bank's decisions to decline it. */
    public final List<String> declines = new ArrayList<>(0);

    /** What was seen to go wrong while it ran. */
    final List<Finding> findings = new ArrayList<>(0);

    /** By when its record must have been complete. */
    public long recordedBy = Long.MAX_VALUE;

    /** How many clients it has had. */
    public int clients;

    /** How many of its requests a node has neither answered nor died with. */
    public int unanswered;

    /** How many of its clients have no final answer yet. */
    public int waiting;

    public boolean seenInDoubt;

    /** Whether its only client left without learning if it was accepted. */
    public boolean unconfirmed;

    private final List<Event> history = new ArrayList<>(4);

    Order(int number, OrderKind kind) {
        this.number = number;
        this.kind = kind;
    }

    public String key() {
        return "order-" + number;
    }

    public void note(long at, int node, String what, Object detail) {
        history.add(new Event(at, node, what, detail));
    }

    public void addFinding(Finding.Violation violation, String reason) {
        findings.add(new Finding(violation, reason, this));
    }

    String history() {
        StringBuilder text = new StringBuilder(key() + " (" + kind.label() + "), with the effects " + effects);
        for (Event event : history) {
            String where = event.node == NO_NODE ? "bank  " : "node " + event.node;
            text.append("\n  %1$tT.%1$tL %2$s %3$s %4$s".formatted(event.at, where, event.what, event.detail));
        }
        return text.toString();
    }
}

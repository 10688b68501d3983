package dev.semel.torture.load;

import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import java.util.EnumSet;
import java.util.Set;

/** Tells whether one node is serving. Clients move on from a node that hangs, so the ledger would not show it. */
final class ServingCheck {
    static final int ANSWERS = 50;

    private final Set<OrderKind> asked = EnumSet.noneOf(OrderKind.class);
    private final Set<OrderKind> served = EnumSet.noneOf(OrderKind.class);
    private int answers;

    void onAnswer(OrderKind kind, Answer answer) {
        asked.add(kind);
        if (answer.isFinal()) {
            served.add(kind);
            answers++;
        }
    }

    /** Whether it has given enough final answers, and one for each kind of order that it got. */
    boolean isServing() {
        return answers >= ANSWERS && served.equals(asked);
    }
}

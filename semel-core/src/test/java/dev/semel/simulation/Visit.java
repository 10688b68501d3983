package dev.semel.simulation;

import java.util.HashSet;
import java.util.Set;

/** One call, and what really became of it. */
final class Visit extends Actor {
    final Order order;

    /** On the store's clock. */
    final long startedAt;

    /** The steps that the store has recorded it as being at. The empty one stands for its bid. */
    final Set<String> announced = new HashSet<>();

    boolean blocks;
    boolean bidCameLate;
    boolean renewed;
    boolean ran;

    /** Whether its work sent the bank a request, and never heard what became of it. */
    boolean unanswered;

    /** What its work returned or was rejected with, or null. */
    String ending;

    boolean committed;
    boolean answered;

    Visit(Machine machine, String name, Order order, long startedAt) {
        super(machine, name);
        this.order = order;
        this.startedAt = startedAt;
    }

    boolean isOver() {
        return answered || machine.crashed;
    }
}

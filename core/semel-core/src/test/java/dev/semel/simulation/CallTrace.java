package dev.semel.simulation;

import java.util.HashSet;
import java.util.Set;

/** One call, and what really became of it. */
final class CallTrace extends Actor {
    final Order order;

    /** On the store's clock. */
    final long startedAt;

    /** The steps that the store has recorded it as being at. The empty one stands for its bid. */
    final Set<String> announced = new HashSet<>();

    /** When the store last took a write of its own, on the store's clock. */
    long heardAt;

    /** Whether another's write has taken the record from it. */
    boolean superseded;

    /** Whether its work may have had an effect that it has not stored. */
    boolean acted;

    /** The record as its claim or takeover left it. */
    Snapshot claimed;

    boolean atWork;
    boolean bidCameLate;
    boolean renewed;
    boolean ran;

    /** Whether its work sent the bank a request, and never heard what became of it. */
    boolean unanswered;

    /** What its work returned or was rejected with, or null. */
    String ending;

    /** Whether it was told something that means that nothing will run because of it. */
    boolean turnedAway;

    boolean committed;
    boolean answered;

    CallTrace(Machine machine, String name, Order order, long startedAt) {
        super(machine, name);
        this.order = order;
        this.startedAt = startedAt;
    }

    /** Whether the engine reported a conflict, and there really was one. */
    boolean lostItsRecord() {
        return reportedConflict && superseded;
    }

    boolean isOver() {
        return answered || machine.crashed;
    }
}

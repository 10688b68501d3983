package dev.semel.torture.ledger;

/**
 * A violation of a guarantee.
 *
 * @param count how many operations or IDs it stands for
 */
public record Finding(Violation violation, long count, String reason, Order order) {

    public enum Violation {
        DOUBLED,
        LOST,
        STUCK
    }

    Finding(Violation violation, String reason, Order order) {
        this(violation, 1, reason, order);
    }

    Finding plus(Finding other) {
        return new Finding(violation, count + other.count, reason, order);
    }

    @Override
    public String toString() {
        return violation + ": " + reason + "\n" + order.history();
    }
}

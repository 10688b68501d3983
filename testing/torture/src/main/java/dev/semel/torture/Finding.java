package dev.semel.torture;

/**
 * A broken promise.
 *
 * @param count how many operations or IDs it stands for
 */
record Finding(Breach breach, long count, String reason, Order order) {

    enum Breach {
        DOUBLED,
        LOST,
        STUCK
    }

    Finding(Breach breach, String reason, Order order) {
        this(breach, 1, reason, order);
    }

    Finding plus(Finding other) {
        return new Finding(breach, count + other.count, reason, order);
    }

    @Override
    public String toString() {
        return breach + ": " + reason + "\n" + order.history();
    }
}

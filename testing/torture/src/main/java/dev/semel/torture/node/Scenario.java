package dev.semel.torture.node;

import static dev.semel.torture.node.OrderKind.ASK;
import static dev.semel.torture.node.OrderKind.ASK_HONOURED;
import static dev.semel.torture.node.OrderKind.BATCH;
import static dev.semel.torture.node.OrderKind.DURABLE_RERUN;
import static dev.semel.torture.node.OrderKind.GATEWAY_ASK;
import static dev.semel.torture.node.OrderKind.GATEWAY_RERUN;
import static dev.semel.torture.node.OrderKind.JOINED;
import static dev.semel.torture.node.OrderKind.OWN;
import static dev.semel.torture.node.OrderKind.RERUN;
import static dev.semel.torture.node.OrderKind.RUN;
import static dev.semel.torture.node.OrderKind.SEQUENCE;
import static dev.semel.torture.node.OrderKind.SNOWFLAKE;
import static dev.semel.torture.node.OrderKind.STEPS;
import static dev.semel.torture.node.OrderKind.STRICT_SEQUENCE;
import static dev.semel.torture.node.OrderKind.SUBMIT;
import static dev.semel.torture.node.OrderKind.SUBMIT_JOINED;

import java.util.List;
import java.util.Locale;
import java.util.random.RandomGenerator;

/** A part of Semel to torture, and the load that it gets. */
public enum Scenario {
    TRANSACTIONAL,
    LEASED,
    GATEWAY,
    KAFKA,
    IDS,
    DURABLE,
    CANCEL;

    /**
     * {@code ASK_HONOURED} is missing. A request past the limit of "ask" takes effect although a cancel won meanwhile, since
     * the bank has no earlier request to match it with.
     */
    private static final List<OrderKind> CANCELLED_KINDS =
            List.of(ASK, RERUN, STEPS, DURABLE_RERUN, OWN, JOINED, BATCH, GATEWAY_ASK, GATEWAY_RERUN);

    /** Draws the kind of the next order. */
    public OrderKind draw(RandomGenerator random) {
        int percent = random.nextInt(100);
        return switch (this) {
            case TRANSACTIONAL -> percent < 40 ? OWN : percent < 55 ? JOINED : BATCH;
            case LEASED -> percent < 55 ? ASK : percent < 60 ? STEPS : percent < 80 ? RERUN : ASK_HONOURED;
            case GATEWAY -> percent < 60 ? ASK : percent < 80 ? RERUN : ASK_HONOURED;
            case KAFKA -> percent < 10 ? OWN : percent < 15 ? JOINED : BATCH;
            case IDS -> percent < 60 ? SNOWFLAKE : percent < 90 ? SEQUENCE : STRICT_SEQUENCE;
            case DURABLE -> percent < 40 ? RUN : percent < 70 ? SUBMIT : SUBMIT_JOINED;
            case CANCEL -> CANCELLED_KINDS.get(random.nextInt(CANCELLED_KINDS.size()));
        };
    }

    /** How many requests the clients keep in flight at each node. */
    public int window() {
        return switch (this) {
            case LEASED -> 256;
            case GATEWAY, TRANSACTIONAL, KAFKA, CANCEL -> 64;
            case IDS, DURABLE -> 32;
        };
    }

    /** Any node may finish durable work, so no node there can be kept from the orders that a long freeze would double. */
    public boolean hasLongFreezes() {
        return this != DURABLE;
    }

    /** Whether an order of this kind is sent over HTTP, to a gateway. */
    public boolean usesGateway(OrderKind kind) {
        return this == GATEWAY || kind == GATEWAY_ASK || kind == GATEWAY_RERUN;
    }

    public boolean hasGateway() {
        return this == GATEWAY || this == CANCEL;
    }

    public boolean needsSql() {
        return this == TRANSACTIONAL || this == KAFKA;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package dev.semel.torture.node;

import static dev.semel.torture.node.OrderKind.ASK;
import static dev.semel.torture.node.OrderKind.ASK_HONOURED;
import static dev.semel.torture.node.OrderKind.BATCH;
import static dev.semel.torture.node.OrderKind.JOINED;
import static dev.semel.torture.node.OrderKind.OWN;
import static dev.semel.torture.node.OrderKind.RERUN;
import static dev.semel.torture.node.OrderKind.SEQUENCE;
import static dev.semel.torture.node.OrderKind.SNOWFLAKE;
import static dev.semel.torture.node.OrderKind.STEPS;
import static dev.semel.torture.node.OrderKind.STRICT_SEQUENCE;

import java.util.Locale;
import java.util.random.RandomGenerator;

/** A part of Semel to torture, and the load that it gets. */
public enum Scenario {
    TRANSACTIONAL,
    LEASED,
    GATEWAY,
    KAFKA,
    IDS;

    /** Draws the kind of the next order. */
    public OrderKind draw(RandomGenerator random) {
        int percent = random.nextInt(100);
        return switch (this) {
            case TRANSACTIONAL -> percent < 40 ? OWN : percent < 55 ? JOINED : BATCH;
            case LEASED -> percent < 55 ? ASK : percent < 60 ? STEPS : percent < 80 ? RERUN : ASK_HONOURED;
            case GATEWAY -> percent < 60 ? ASK : percent < 80 ? RERUN : ASK_HONOURED;
            case KAFKA -> percent < 10 ? OWN : percent < 15 ? JOINED : BATCH;
            case IDS -> percent < 60 ? SNOWFLAKE : percent < 90 ? SEQUENCE : STRICT_SEQUENCE;
        };
    }

    /** How many requests the clients keep in flight at each node. */
    public int window() {
        return switch (this) {
            case LEASED -> 256;
            case GATEWAY, TRANSACTIONAL, KAFKA -> 64;
            case IDS -> 32;
        };
    }

    public boolean needsSql() {
        return this == TRANSACTIONAL || this == KAFKA;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package dev.semel.torture.node;

import java.time.Duration;

/**
 * What a node is started with.
 *
 * @param store a JDBC URL or a Redis URL
 * @param downstream the bank's URL for a gateway, or the broker's address for Kafka
 * @param skew how far the clock of its Snowflake generator is off
 */
public record Setup(
        int number,
        Scenario scenario,
        boolean isProtected,
        int controlPort,
        String store,
        String downstream,
        Duration skew) {

    static Setup parse(String[] arguments) {
        return new Setup(
                Integer.parseInt(arguments[0]),
                Scenario.valueOf(arguments[1]),
                Boolean.parseBoolean(arguments[2]),
                Integer.parseInt(arguments[3]),
                arguments[4],
                arguments[5],
                Duration.parse(arguments[6]));
    }

    /** Whether orders go through Semel. Unprotected, {@code cancel} lacks only its cancels, and asks for the status instead. */
    boolean usesSemel() {
        return isProtected || scenario == Scenario.CANCEL;
    }

    public String[] arguments() {
        return new String[] {
            "" + number, scenario.name(), "" + isProtected, "" + controlPort, store, downstream, "" + skew
        };
    }
}

package dev.semel.simulation;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one seed chooses before its run begins. Each run has only some kinds of fault, because a bug that needs three of
 * one kind in a row hides in a run that has every kind.
 *
 * @param careful whether the work looks at its lease just before its effect
 * @param window how long a rerun is allowed
 * @param stallRate how often a node freezes just as its work starts, which random freezes seldom do
 */
record Plan(
        Policy policy,
        boolean stepped,
        boolean careful,
        int nodes,
        int keys,
        int calls,
        int cancels,
        int maxInFlight,
        Duration storeTimeout,
        Duration longestWait,
        Duration retention,
        Duration window,
        double faultRate,
        List<Network.Fault> faults,
        int disasters,
        double stallRate) {

    static final Duration LEASE = Duration.ofSeconds(1);
    static final Duration SETTLE = Duration.ofMillis(500);
    static final Duration STORM = Duration.ofSeconds(8);
    static final int UNLIMITED = 1_000;

    enum Policy {
        HOLD,
        ASK,
        RERUN
    }

    static Plan draw(EventLoop dice) {
        Policy policy = dice.oneOf(List.of(Policy.values()));
        return new Plan(
                policy,
                dice.chance(0.5),
                dice.chance(0.4),
                dice.oneOf(List.of(1, 2, 3)),
                dice.oneOf(List.of(1, 1, 2, 3, 7)),
                dice.random.nextInt(4, 40),
                dice.oneOf(List.of(0, 0, 0, 1, 6)),
                dice.oneOf(List.of(2, UNLIMITED, UNLIMITED, UNLIMITED)),
                Duration.ofMillis(dice.oneOf(List.of(100, 300, 1_500))),
                Duration.ofMillis(dice.oneOf(List.of(0, 0, 700))),
                Duration.ofMillis(dice.oneOf(List.of(300, 1_500, 3_600_000))),
                Duration.ofSeconds(dice.oneOf(List.of(2, 3_600))),
                dice.oneOf(List.of(0.0, 0.05, 0.15, 0.3, 0.5)),
                Stream.of(Network.Fault.values())
                        .filter(fault -> dice.chance(0.5))
                        .toList(),
                dice.oneOf(List.of(0, 1, 3, 6)),
                dice.oneOf(List.of(0.0, 0.0, 0.4)));
    }
}

package dev.semel.torture.load;

import dev.semel.torture.node.OrderKind;
import java.util.EnumMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * Keeps the races close on any machine. For each kind of order, cancels leave a little later after one has won, and a
 * little earlier after one has lost.
 */
final class CancelTiming {
    private static final double STEP_MILLIS = 0.1;
    private static final double MAX_OFFSET_MILLIS = 50;
    private static final int JITTER_MILLIS = 3;

    private final Map<OrderKind, Double> offsets = new EnumMap<>(OrderKind.class);

    /** Returns how many milliseconds after its request a cancel leaves. If negative, it leaves first. */
    long nextOffset(OrderKind kind, RandomGenerator random) {
        return Math.round(offsets.getOrDefault(kind, 0.0)) + random.nextInt(-JITTER_MILLIS, JITTER_MILLIS + 1);
    }

    void onRace(OrderKind kind, boolean cancelWon) {
        double moved = offsets.getOrDefault(kind, 0.0) + (cancelWon ? STEP_MILLIS : -STEP_MILLIS);
        offsets.put(kind, Math.max(-MAX_OFFSET_MILLIS, Math.min(MAX_OFFSET_MILLIS, moved)));
    }
}

package dev.semel.id.internal.snowflake;

import dev.semel.id.IdException;
import dev.semel.id.IdException.Reason;
import java.time.InstantSource;

/**
 * A node's clock, read in a layout's ticks.
 *
 * @param tolerance how many ticks an ID's time may be ahead of the clock
 */
public record TickClock(InstantSource source, BitLayout layout, long tolerance) {
    public long now() {
        return layout.tickOf(source.millis());
    }

    public void requireWithinLayout(long tick) {
        if (tick < 0) {
            throw new IdException(
                    Reason.CLOCK_BEHIND,
                    "The clock reads " + layout.timeOf(tick) + ", before the layout's epoch of " + layout.timeOf(0)
                            + ". Set the clock, or choose an earlier epoch.");
        }
        if (tick > layout.lastTick()) {
            throw new IdException(
                    Reason.EXHAUSTED,
                    "The layout's time ended at " + layout.timeOf(layout.lastTick()) + ", and the clock reads "
                            + layout.timeOf(now()) + ". If the clock is right, these IDs need a wider layout.");
        }
    }

    public IdException clockBehind(long tick) {
        return new IdException(
                Reason.CLOCK_BEHIND,
                "The clock reads " + layout.timeOf(now()) + ", but the next ID must carry " + layout.timeOf(tick)
                        + " or later, and clockTolerance is " + tolerance
                        + "ms. Set the clock, or wait for it to catch up.");
    }
}

package dev.semel.id.internal.snowflake;

import dev.semel.id.IdException;
import dev.semel.id.IdException.Reason;
import dev.semel.id.SnowflakeLayout;
import java.time.InstantSource;

/**
 * A node's clock, read in a layout's ticks.
 *
 * @param tolerance how many ticks ahead of the clock an ID may be
 */
public record TickClock(InstantSource source, SnowflakeLayout layout, long tolerance) {

    public long now() {
        return layout.tickOf(source.millis());
    }

    public void requireWithinLayout(long tick) {
        if (tick < 0) {
            throw new IdException(
                    Reason.CLOCK_BEHIND,
                    "The clock reads " + layout.timeOf(tick) + ", before the layout's epoch of " + layout.epoch()
                            + ". Set the clock, or choose an earlier epoch.");
        }
        if (tick > layout.lastTick()) {
            throw new IdException(
                    Reason.EXHAUSTED,
                    "The layout's time ended at " + layout.lastTime() + ", and the clock reads " + layout.timeOf(now())
                            + ". If the clock is right, these IDs need a wider layout.");
        }
    }

    public IdException behind(long tick) {
        return new IdException(
                Reason.CLOCK_BEHIND,
                "The clock reads " + layout.timeOf(now()) + ", but the next ID must carry " + layout.timeOf(tick)
                        + " or later, and clockTolerance is " + tolerance
                        + "ms. Set the clock, or wait for it to catch up.");
    }
}

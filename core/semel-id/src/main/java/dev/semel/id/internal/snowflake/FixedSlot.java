package dev.semel.id.internal.snowflake;

import dev.semel.id.IdException;
import dev.semel.id.internal.Deadline;
import java.time.Duration;
import java.util.List;

/** A slot that the user vouches for, and so one reservation without an end. */
public final class FixedSlot implements SlotSource {

    private static final Duration TICK = Duration.ofMillis(1);
    private static final Duration A_CENTURY = Duration.ofDays(36_525);

    private final List<Reservation> reservations;

    public FixedSlot(int slot) {
        // A generator that was closed a moment ago may have used this very millisecond.
        Deadline nextTick = Deadline.after(TICK);
        while (!nextTick.hasPassed()) {
            nextTick.pause(TICK);
        }
        reservations = List.of(new Reservation(slot, 1, Long.MAX_VALUE, Deadline.after(A_CENTURY)));
    }

    @Override
    public List<Reservation> reservations() {
        return reservations;
    }

    @Override
    public void ask(long tick) {}

    @Override
    public IdException trouble() {
        return new IdException(IdException.Reason.EXHAUSTED, "The generator has run for a century. Build a new one.");
    }

    @Override
    public void close(long lastTick) {}
}

package dev.semel.id.internal.snowflake;

import dev.semel.id.IdException;
import dev.semel.id.internal.Deadline;
import dev.semel.internal.Checks;
import java.time.Duration;
import java.util.List;

/** A slot that the user chose and keeps unique. Its one reservation covers all ticks. */
public final class FixedSlot implements SlotSource {
    private static final Duration TICK = Duration.ofMillis(1);

    private final List<Reservation> reservations;

    public FixedSlot(int slot) {
        // A generator that was closed a moment ago may have used the current millisecond.
        Deadline nextTick = Deadline.after(TICK);
        while (!nextTick.hasPassed()) {
            nextTick.pause(TICK);
        }
        reservations = List.of(new Reservation(slot, 1, Long.MAX_VALUE, Deadline.after(Checks.CENTURY)));
    }

    @Override
    public List<Reservation> reservations() {
        return reservations;
    }

    @Override
    public void requestTick(long tick) {}

    @Override
    public IdException failure() {
        return new IdException(IdException.Reason.EXHAUSTED, "The generator has run for a century. Build a new one.");
    }

    @Override
    public void close(long lastTick) {}
}

package dev.semel.id.internal.snowflake;

import dev.semel.id.IdException;
import java.util.List;

/** Where a Snowflake generator gets its worker slots. */
public interface SlotSource {
    /** Returns the reservations that the generator may use, lowest slot first. Never blocks. */
    List<Reservation> reservations();

    /** Requests a reservation that reaches {@code tick}, without waiting for it. */
    void requestTick(long tick);

    /** Returns the error that explains why the requested reservation has not come. */
    IdException failure();

    /** Releases the slots. The generator has issued nothing after {@code lastTick}, and never will. */
    void close(long lastTick);
}

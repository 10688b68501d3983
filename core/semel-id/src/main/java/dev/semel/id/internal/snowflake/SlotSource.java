package dev.semel.id.internal.snowflake;

import dev.semel.id.IdException;
import java.util.List;

/** Where a Snowflake generator gets its worker slots. */
public interface SlotSource {

    /** What the generator may use, lowest slot first. Never blocks. */
    List<Reservation> reservations();

    /** Asks for a reservation that reaches {@code tick}, without waiting for it. */
    void ask(long tick);

    /** Why no such reservation has come. */
    IdException trouble();

    /** Gives the slots up. The generator has issued nothing after {@code lastTick}, and never will. */
    void close(long lastTick);
}

package dev.semel.id;

import static java.util.Objects.requireNonNull;

import dev.semel.id.internal.uuid.Uuid7;
import java.time.Instant;
import java.time.InstantSource;
import java.util.UUID;
import java.util.function.Supplier;

/** UUIDs as RFC 9562 defines them. They need no store. Thread-safe. */
public final class Uuids {
    private static final Uuid7 SHARED = new Uuid7(InstantSource.system());

    private Uuids() {}

    /**
     * Returns a version 7 UUID, for keys. It is greater than every one that this method returned before the call began,
     * as a {@link UUID}, as text and as bytes, even if the clock has stepped back. It reveals its time. It has 58 new
     * secure random bits, so it cannot be guessed from its neighbours.
     */
    public static UUID v7() {
        return SHARED.get();
    }

    /** Returns a thread-safe generator like {@link #v7()} on another clock. Each UUID is greater than its last. */
    public static Supplier<UUID> v7Generator(InstantSource clock) {
        return new Uuid7(requireNonNull(clock, "clock"));
    }

    /** Returns a version 4 UUID, for tokens. It has 122 secure random bits, and reveals nothing. */
    public static UUID v4() {
        return UUID.randomUUID();
    }

    /**
     * Returns the millisecond that a version 7 UUID carries.
     *
     * @throws IllegalArgumentException if it is any other kind of UUID
     */
    public static Instant timeOf(UUID uuid) {
        if (uuid.version() != 7 || uuid.variant() != 2) {
            throw new IllegalArgumentException(uuid + " is not a version 7 UUID, so it has no such time.");
        }
        return Instant.ofEpochMilli(uuid.getMostSignificantBits() >>> 16);
    }
}

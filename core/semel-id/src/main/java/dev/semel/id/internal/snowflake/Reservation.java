package dev.semel.id.internal.snowflake;

import dev.semel.id.internal.Deadline;

/** The right to issue a slot's IDs with ticks from {@code first} to {@code last}, until the deadline. */
public record Reservation(int slot, long first, long last, Deadline deadline) {}

package dev.semel.id;

/** The right to issue a slot's IDs with ticks from {@code first} to {@code last}, until the deadline. */
record Reservation(int slot, long first, long last, Deadline deadline) {

    boolean covers(long tick) {
        return first <= tick && tick <= last;
    }
}

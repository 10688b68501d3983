package dev.semel.id;

/** Consecutive numbers of a sequence: {@code size} of them, from {@code first} on. */
record Numbers(long first, long size) {}

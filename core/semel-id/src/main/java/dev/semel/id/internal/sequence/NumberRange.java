package dev.semel.id.internal.sequence;

/** Consecutive numbers of a sequence: {@code size} of them, from {@code first} on. */
public record NumberRange(long first, long size) {}

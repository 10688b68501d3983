package dev.semel.spring.internal.durable;

import org.jspecify.annotations.Nullable;

/** The input of a durable method: its arguments, and the bytes that stand for them. */
@SuppressWarnings("ArrayRecordComponent")
public record StoredArguments(@Nullable Object[] values, byte[] bytes) {}

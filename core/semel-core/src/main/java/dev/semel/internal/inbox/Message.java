package dev.semel.internal.inbox;

import dev.semel.Call;

/**
 * A {@link dev.semel.Delivery} as the engine reads it.
 *
 * @param partition deliveries with equal partitions stay in order
 */
public record Message<M>(M value, Call call, Call callWithoutContent, Object partition) {}

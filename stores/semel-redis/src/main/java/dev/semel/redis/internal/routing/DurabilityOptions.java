package dev.semel.redis.internal.routing;

/**
 * What the user asks of the servers.
 *
 * @param replicas how many must acknowledge a write even if fewer could be promoted
 */
public record DurabilityOptions(boolean allowLoss, boolean assumeDurable, boolean allowEviction, int replicas) {}

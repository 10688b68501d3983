package dev.semel.redis;

/**
 * What the user asks of the servers.
 *
 * @param replicas how many must acknowledge a write even if fewer could be promoted
 */
record Requirements(boolean allowLoss, boolean assumeDurable, boolean allowEviction, int replicas) {}

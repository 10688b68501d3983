package dev.semel.redis.internal.routing;

/**
 * How many replicas must have a write.
 *
 * @param promotable with this many, no failover loses it
 * @param required at least as many, since the user may ask for more
 */
record Quorum(int promotable, int required) {
    static final Quorum NONE = new Quorum(0, 0);
}

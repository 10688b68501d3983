/** The store for Redis and Valkey: a single server, Sentinel or Cluster. Start at {@link dev.semel.redis.RedisStore}. */
@NullMarked
package dev.semel.redis;

import org.jspecify.annotations.NullMarked;

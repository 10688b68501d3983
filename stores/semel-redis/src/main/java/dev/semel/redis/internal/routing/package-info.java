/** Finds the primaries, checks that they are durable, and sends each request at most once. */
@NullMarked
package dev.semel.redis.internal.routing;

import org.jspecify.annotations.NullMarked;

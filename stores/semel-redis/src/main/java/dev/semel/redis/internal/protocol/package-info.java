/** What Semel and Redis exchange: key names, scripts, requests, replies and failures. */
@NullMarked
package dev.semel.redis.internal.protocol;

import org.jspecify.annotations.NullMarked;

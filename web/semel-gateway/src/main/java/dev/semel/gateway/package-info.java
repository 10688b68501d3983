/**
 * A reverse proxy that makes retried requests to any HTTP service take effect once. Start at {@link
 * dev.semel.gateway.Gateway}.
 */
@NullMarked
package dev.semel.gateway;

import org.jspecify.annotations.NullMarked;

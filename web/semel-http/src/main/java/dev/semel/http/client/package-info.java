/**
 * An HTTP client that retries under one idempotency key, and says "unknown" when it does not know. Start at {@link
 * dev.semel.http.client.RetryingClient}.
 */
@NullMarked
package dev.semel.http.client;

import org.jspecify.annotations.NullMarked;

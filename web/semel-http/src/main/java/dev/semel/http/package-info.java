/** The rules for HTTP requests that carry an idempotency key, and the responses that are stored for them. */
@NullMarked
package dev.semel.http;

import org.jspecify.annotations.NullMarked;

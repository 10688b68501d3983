/** Tests any HTTP API's idempotency from outside. Start at {@link dev.semel.check.IdempotencyCheck}. */
@NullMarked
package dev.semel.check;

import org.jspecify.annotations.NullMarked;

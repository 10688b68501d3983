/** Hands each message to its handler once. */
@NullMarked
package dev.semel.internal.inbox;

import org.jspecify.annotations.NullMarked;

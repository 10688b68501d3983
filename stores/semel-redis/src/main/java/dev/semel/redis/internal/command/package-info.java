/** Turns the operations of a store into script calls. */
@NullMarked
package dev.semel.redis.internal.command;

import org.jspecify.annotations.NullMarked;

/** What durable methods need: their stored arguments, their first caller, and their place in the life of the context. */
@NullMarked
package dev.semel.spring.internal.durable;

import org.jspecify.annotations.NullMarked;

/** Protects a servlet application's API requests and browser forms. Start at {@link IdempotencyFilter}. */
@NullMarked
package dev.semel.servlet;

import org.jspecify.annotations.NullMarked;

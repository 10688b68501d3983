/** The checks: what each one sends, and how it judges the responses and the count of effects. */
@NullMarked
package dev.semel.check.internal.checks;

import org.jspecify.annotations.NullMarked;

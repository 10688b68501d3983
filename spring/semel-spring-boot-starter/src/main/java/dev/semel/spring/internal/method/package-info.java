/** Runs an annotated method in its mode. Start at {@code MethodMode}. */
@NullMarked
package dev.semel.spring.internal.method;

import org.jspecify.annotations.NullMarked;

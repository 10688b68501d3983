/** Runs an annotated method in its mode. */
@NullMarked
package dev.semel.spring.internal.method;

import org.jspecify.annotations.NullMarked;

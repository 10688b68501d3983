/** Turns annotated methods into operations, and their invocations into calls. */
@NullMarked
package dev.semel.spring.internal.method;

import org.jspecify.annotations.NullMarked;

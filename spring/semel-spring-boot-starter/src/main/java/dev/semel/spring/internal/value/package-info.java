/** Compares Java values by content and type: the arguments of two calls, or a result and its replay. */
@NullMarked
package dev.semel.spring.internal.value;

import org.jspecify.annotations.NullMarked;

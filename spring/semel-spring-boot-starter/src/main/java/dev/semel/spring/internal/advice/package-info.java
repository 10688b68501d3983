/** Finds annotated methods, and puts Semel's advice on their beans. */
@NullMarked
package dev.semel.spring.internal.advice;

import org.jspecify.annotations.NullMarked;

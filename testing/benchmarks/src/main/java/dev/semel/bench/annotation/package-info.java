/** The Spring annotation, as applications use it. */
@NullMarked
package dev.semel.bench.annotation;

import org.jspecify.annotations.NullMarked;

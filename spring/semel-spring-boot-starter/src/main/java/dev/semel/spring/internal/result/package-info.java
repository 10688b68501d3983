/** Stores a method's results and rejections, so that a replay gives the same. */
@NullMarked
package dev.semel.spring.internal.result;

import org.jspecify.annotations.NullMarked;

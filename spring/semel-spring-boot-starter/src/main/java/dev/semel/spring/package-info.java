/** Semel under Spring Boot. Start at {@link dev.semel.spring.Idempotent}. */
@NullMarked
package dev.semel.spring;

import org.jspecify.annotations.NullMarked;

/** Runs calls and steps in Spring's transactions. Loaded only where spring-tx is present. */
@NullMarked
package dev.semel.spring.internal.tx;

import org.jspecify.annotations.NullMarked;

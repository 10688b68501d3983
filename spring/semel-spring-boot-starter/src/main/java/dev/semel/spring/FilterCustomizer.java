package dev.semel.spring;

import dev.semel.servlet.IdempotencyFilter;

/** A bean that configures the filter in code. It runs after the {@code semel.http} properties have been applied. */
@FunctionalInterface
public interface FilterCustomizer {
    /** Changes the filter's settings. */
    void customize(IdempotencyFilter.Builder filter);
}

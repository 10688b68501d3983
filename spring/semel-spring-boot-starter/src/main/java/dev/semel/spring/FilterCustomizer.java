package dev.semel.spring;

import dev.semel.servlet.IdempotencyFilter;

/** A bean that sets up the filter in code, after the {@code semel.http} properties and their paths have been applied. */
@FunctionalInterface
public interface FilterCustomizer {
    /** Changes the filter's settings. */
    void customize(IdempotencyFilter.Builder filter);
}
